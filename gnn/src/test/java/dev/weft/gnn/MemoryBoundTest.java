package dev.weft.gnn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.Tape;
import dev.weft.tensor.Gradients;
import dev.weft.tensor.RandomTensors;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.Random;

class MemoryBoundTest {
  private static final int NODES = 1000;
  private static final int ENTRIES = 100_000;
  private static final int COLUMNS = 128;

  @OnFastDevices
  void aProductAndItsGradientsNeedFarLessThanEntriesTimesColumns(Device device) {
    Random random = new Random(1);
    long[] rows =
        random.doubles(ENTRIES).mapToLong(u -> (long) (NODES * u * u * u)).sorted().toArray();
    Tensor targets = Tensor.of(device, rows);
    Tensor sources = Tensor.of(device, random.longs(ENTRIES, 0, NODES).toArray());
    RandomTensors numbers = RandomTensors.of(device, 1);
    Tensor values = numbers.uniform(ScalarType.F32, ENTRIES).eval();
    Tensor x = numbers.uniform(ScalarType.F32, NODES, COLUMNS).eval();
    SparseTensor pattern = SparseTensors.ofCoo(NODES, NODES, targets, sources);
    for (Aggregation aggregation : List.of(Aggregation.SUM, Aggregation.MAX)) {
      device.trim();
      // The pool keeps all that is freed, so what it has reserved bounds the peak.
      long before = device.memory().reservedBytes();
      try (var _ = Scope.open();
          Tape tape = Tape.open(device)) {
        Gradients.watch(tape, values, x);
        Gradients.backward(tape, pattern.withValues(values).matmul(x, aggregation).sum());
        assertEquals(ENTRIES, Gradients.of(tape, values).toFloatArray().length);
        assertTrue(Gradients.of(tape, x).sum().doubleValue() > 0);
      }
      long grown = device.memory().reservedBytes() - before;
      assertTrue(grown < (long) ENTRIES * COLUMNS * Float.BYTES / 4, grown + " bytes");
    }
  }
}
