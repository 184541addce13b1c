package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Threads that work together: shared memory, lanes, atomics and waiting. */
@Timeout(120)
class CooperationTest {
  /** The map x -> scale * x + shift. Composing them is associative and not commutative. */
  record Affine(long scale, short shift) {
    Affine then(Affine next) {
      return new Affine(scale * next.scale, (short) (shift * next.scale + next.shift));
    }

    static Affine of(int i) {
      return new Affine(2L * i + 3, (short) i);
    }

    static Affine chain(int from, int to) {
      return IntStream.range(from, to)
          .mapToObj(Affine::of)
          .reduce(new Affine(1, (short) 0), Affine::then);
    }
  }

  @OnEveryDevice
  void theExampleFromTheManual(Device device) {
    F32Array x = F32Array.zeros(device, 512);
    F32Array y = F32Array.zeros(device, 1);
    device.forEach(512, i -> x.set(i, i));
    device.launch(
        Grid.of(2, 256),
        t -> {
          F32Array tile = t.sharedF32(256);
          tile.set(t.indexInBlock(), x.get(t.index()));
          t.barrier();
          Lanes row = t.lanes(32);
          float total = row.sum(tile.get(255 - t.indexInBlock()));
          if (row.rank() == 0) y.atomicAdd(0, total);
        });
    assertEquals(511 * 256, y.get(0));
  }

  @OnEveryDevice
  void laneOperationsAtEveryWidth(Device device) {
    for (int width = 1; width <= device.capabilities().waveSize(); width *= 2) {
      Const<Integer> known = Const.of(width);
      I64Array out = I64Array.zeros(device, 128, 10);
      RecordArray<Affine> chains = RecordArray.zeros(device, Affine.class, 128, 2);
      device.launch(
          Grid.of(1, 128),
          t -> {
            Lanes lanes = t.lanes(known.get());
            int i = t.index();
            out.set(i, 0, lanes.shuffle((long) i << 33, i * 7));
            out.set(i, 1, (long) lanes.shuffleXor((float) i, 5));
            out.set(i, 2, (long) lanes.shuffleUp((double) i, 3));
            out.set(i, 3, lanes.shuffleDown((short) -i, 2));
            out.set(i, 4, lanes.ballot(i % 3 == 0));
            out.set(i, 5, lanes.match(i % 5));
            out.set(i, 6, lanes.match((long) (i % 3) << 40));
            out.set(i, 7, lanes.exclusiveSum(i));
            out.set(i, 8, lanes.min(i ^ 6) + 1000L * lanes.max(i));
            out.set(i, 9, (lanes.any(i == 77) ? 1 : 0) + (lanes.all(i != 9) ? 2 : 0));
            chains.set(i, 0, lanes.reduce(chains.type(), Affine.of(i), Affine::then));
            chains.set(i, 1, lanes.inclusiveScan(chains.type(), Affine.of(i), Affine::then));
          });
      long[] actual = out.toArray();
      Affine[] actualChains = chains.toArray();
      for (int i = 0; i < 128; i++) {
        assertArrayEquals(
            expectedLanes(i, width),
            Arrays.copyOfRange(actual, 10 * i, 10 * i + 10),
            "thread " + i + ", width " + width);
        assertEquals(Affine.chain(i - i % width, i - i % width + width), actualChains[2 * i]);
        assertEquals(Affine.chain(i - i % width, i + 1), actualChains[2 * i + 1]);
      }
    }
  }

  private static long[] expectedLanes(int i, int width) {
    int rank = i % width;
    int first = i - rank;
    ToLongFunction<IntPredicate> mask =
        test ->
            IntStream.range(0, width)
                .filter(lane -> test.test(first + lane))
                .mapToLong(lane -> 1L << lane)
                .sum();
    return new long[] {
      (long) (first + i * 7 % width) << 33,
      first + (rank ^ 5) % width,
      rank >= 3 ? i - 3 : i,
      rank + 2 < width ? -i - 2 : -i,
      mask.applyAsLong(k -> k % 3 == 0),
      mask.applyAsLong(k -> k % 5 == i % 5),
      mask.applyAsLong(k -> k % 3 == i % 3),
      IntStream.range(first, i).sum(),
      IntStream.range(first, first + width).map(k -> k ^ 6).min().orElseThrow()
          + 1000L * (first + width - 1),
      (mask.applyAsLong(k -> k == 77) != 0 ? 1 : 0) + (mask.applyAsLong(k -> k == 9) == 0 ? 2 : 0)
    };
  }

  @OnEveryDevice
  void recordsAndFloatsMatchByTheirBits(Device device) {
    I64Array out = I64Array.zeros(device, 4, 2);
    device.launch(
        Grid.of(1, 4),
        t -> {
          int i = t.index();
          out.set(
              i,
              0,
              t.lanes(4)
                  .match(
                      DType.of(Affine.class), new Affine(i == 3 ? 1L << 32 : 0, (short) -(i % 2))));
          out.set(i, 1, t.lanes(4).match(i % 2 == 0 ? Float.NaN : i == 1 ? 0f : -0f));
        });
    assertArrayEquals(new long[] {5, 5, 2, 2, 5, 5, 8, 8}, out.toArray());
  }

  @OnEveryDevice
  void groupsOfOneWaveCanTakeDifferentPaths(Device device) {
    I32Array out = I32Array.zeros(device, 64);
    device.launch(
        Grid.of(1, 64),
        t -> {
          Lanes group = t.lanes(8);
          I32Array mail = t.sharedI32(64);
          int value = 1;
          for (int round = 0; round < t.index() / 8; round++) value = group.sum(value) / 4;
          mail.set(t.index(), value + group.rank());
          group.barrier();
          out.set(t.index(), mail.get(t.index() ^ 7));
        });
    assertArrayEquals(
        IntStream.range(0, 64).map(i -> (1 << (i / 8)) + 7 - i % 8).toArray(), out.toArray());
  }

  @OnEveryDevice
  void blockReductionsAtAnyBlockSize(Device device) {
    for (int size : new int[] {1, 7, 32, 96, 256, 1024}) {
      RecordArray<Affine> chains = RecordArray.zeros(device, Affine.class, 2L * size);
      F64Array sums = F64Array.zeros(device, 2L * size);
      device.launch(
          Grid.of(2, size).withBlocksPerMultiprocessor(1),
          t -> {
            chains.set(
                t.index(), t.reduce(DType.of(Affine.class), Affine.of(t.index()), Affine::then));
            sums.set(
                t.index(),
                t.sum(1.0) + t.max((double) t.index()) + t.min(t.block() + t.blockCount()));
          });
      assertEquals(Affine.chain(size, 2 * size), chains.get(2L * size - 1));
      assertArrayEquals(
          IntStream.range(0, 2 * size)
              .mapToDouble(i -> i < size ? 2 * size + 1 : 3 * size + 2)
              .toArray(),
          sums.toArray());
    }
  }

  @OnEveryDevice
  void sharedMemoryPast48KilobytesAndInsideLoops(Device device) {
    Const<Integer> length =
        Const.of(Math.min(device.capabilities().maxSharedBytes(), 96 << 10) / 4 - 64);
    I32Array out = I32Array.zeros(device, 64);
    device.launch(
        Grid.of(1, 64),
        t -> {
          I32Array large = t.sharedI32(length.get());
          large.set(length.get() - 1 - t.index(), t.index());
          for (int round = 0; round < 3; round++) {
            I32Array same = t.sharedI32(64).reshape(8, 8);
            int carried = round == 0 ? t.index() : same.get(t.index() % 8, t.index() / 8);
            t.barrier();
            same.set(t.index(), carried + 100);
            t.barrier();
            out.set(t.index(), same.get(t.index()) + large.get(length.get() - 64 + t.index()));
          }
        });
    assertArrayEquals(IntStream.range(0, 64).map(_ -> 363).toArray(), out.toArray());
  }

  @OnEveryDevice
  void atomicsOfEveryKindAndScope(Device device) {
    for (MemoryScope scope : MemoryScope.values()) {
      I32Array ints = I32Array.of(device, new int[] {0, 0, 0, -1, 0, 0, 0}).withScope(scope);
      I64Array longs = I64Array.of(device, new long[] {0, 0, 0, -1, 0, 0, 0}).withScope(scope);
      F32Array floats = F32Array.of(device, new float[] {0, 0, 0, 0}).withScope(scope);
      F64Array doubles = F64Array.of(device, new double[] {0, 1, -0.0, 0}).withScope(scope);
      device.launch(
          Grid.of(1, 100),
          t -> {
            int i = t.index();
            ints.atomicAdd(0, i);
            ints.atomicMin(1, -i);
            ints.atomicMax(2, i - 50);
            ints.atomicAnd(3, ~(1 << (i % 8)));
            ints.atomicOr(4, i);
            ints.atomicXor(5, i * i);
            if (ints.compareAndSet(6, 0, 9)) longs.atomicAdd(6, 1);
            longs.atomicAdd(0, (long) i << 32);
            longs.atomicMin(1, (long) -i << 32);
            longs.atomicMax(2, (i - 50L) << 32);
            longs.atomicAnd(3, ~(1L << (i % 40)));
            longs.atomicOr(4, (long) i << 40);
            longs.atomicXor(5, 1L << (i % 64));
            floats.atomicAdd(0, i);
            floats.atomicMin(1, i == 3 ? -0f : i);
            floats.atomicMax(2, i == 70 ? Float.NaN : i);
            floats.atomicAdd(0, floats.getAndSet(3, 1));
            doubles.atomicAdd(0, 0.5);
            doubles.atomicMin(1, -i);
            doubles.atomicMax(2, 0.0);
            for (double seen = doubles.getOpaque(3); !doubles.compareAndSet(3, seen, seen + 2); )
              seen = doubles.getAcquire(3);
          });
      assertArrayEquals(
          new int[] {
            4950,
            -99,
            49,
            -256,
            127,
            IntStream.range(0, 100).map(i -> i * i).reduce(0, (a, b) -> a ^ b),
            9
          },
          ints.toArray());
      assertArrayEquals(
          new long[] {4950L << 32, -99L << 32, 49L << 32, -1L << 40, 127L << 40, -1L << 36, 1},
          longs.toArray());
      assertArrayEquals(new float[] {4950 + 99, -0f, Float.NaN, 1}, floats.toArray());
      assertArrayEquals(new double[] {50, -99, 0.0, 200}, doubles.toArray());
    }
  }

  @OnEveryDevice
  void aHistogramInSharedMemory(Device device) {
    I32Array bins = I32Array.zeros(device, 7);
    device.launch(
        Grid.covering(1000, 128),
        t -> {
          I32Array local = t.sharedI32(7);
          if (t.indexInBlock() < 7) local.set(t.indexInBlock(), 0);
          t.barrier();
          if (t.longIndex() < 1000) local.atomicAdd(t.index() % 7, 1);
          t.barrier();
          if (t.indexInBlock() < 7) bins.atomicAdd(t.indexInBlock(), local.get(t.indexInBlock()));
        });
    assertArrayEquals(new int[] {143, 143, 143, 143, 143, 143, 142}, bins.toArray());
  }

  @OnEveryDevice
  void aBlockCanWaitForALowerTicket(Device device) {
    int blocks = device.capabilities().multiprocessors() * 20;
    I32Array ready = I32Array.zeros(device, blocks);
    I64Array prefix = I64Array.zeros(device, blocks);
    for (int round = 1; round <= 2; round++) {
      int stamp = round;
      device.launch(
          Grid.of(blocks, 32),
          t -> {
            int ticket = t.ticket();
            if (t.indexInBlock() != 5) return;
            while (ticket > 0 && ready.getAcquire(ticket - 1) != stamp) Kernels.spinWait();
            prefix.set(ticket, (ticket == 0 ? 0 : prefix.get(ticket - 1)) + stamp);
            Kernels.fence(MemoryScope.DEVICE);
            ready.setOpaque(ticket, stamp);
          });
      assertEquals((long) stamp * blocks, prefix.get(blocks - 1));
    }
  }

  @OnEveryDevice
  void aResidentGridMeetsAtItsBarrier(Device device) {
    int length = 1000;
    I32Array a = I32Array.of(device, IntStream.range(0, length).toArray());
    I32Array b = I32Array.zeros(device, length);
    device.launch(
        Grid.resident(64),
        t -> {
          for (int round = 0; round < 5; round++) {
            for (long i = t.index(); i < length; i += t.threadCount())
              b.set(i, a.get((i + 333) % length));
            t.gridBarrier();
            for (long i = t.index(); i < length; i += t.threadCount())
              a.set(i, b.get((i + 1) % length));
            t.gridBarrier();
          }
        });
    assertArrayEquals(
        IntStream.range(0, length).map(i -> (i + 5 * 334) % length).toArray(), a.toArray());
  }

  @OnEveryDevice
  @Tag("faults")
  void misuseIsNamed(Device device) {
    device.launch(Grid.of(1, 32), KernelThread::gridBarrier);
    assertEquals(
        "A grid barrier needs Grid.resident",
        assertThrows(IllegalStateException.class, device::synchronize).getMessage());
    device.launch(Grid.of(1, 48), t -> t.lanes(32).barrier());
    assertTrue(
        assertThrows(IllegalArgumentException.class, device::synchronize)
            .getMessage()
            .endsWith("divide the block of 48"));
    assertThrows(IllegalArgumentException.class, () -> Grid.of(1, 1025));
    assertThrows(IllegalArgumentException.class, () -> Grid.covering(-1, 32));
  }
}
