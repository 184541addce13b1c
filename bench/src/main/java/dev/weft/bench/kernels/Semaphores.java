package dev.weft.bench.kernels;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.DeviceSemaphore;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.MemoryScope;
import dev.weft.SemaphoreArray;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;

/** Critical sections under heavy contention, as {@code semaphore.cu} runs them on libcu++. */
public final class Semaphores implements Workload {
  private static final int BLOCK_SIZE = 256;
  private static final int LOCKS = 1024;
  private static final int ROUNDS = 16;

  @Override
  public String name() {
    return "semaphore";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.26);
  }

  @Override
  public Trial prepare(Device device) {
    int blocks = Workload.isGpu(device) ? 264 : 16;
    int sections = blocks * BLOCK_SIZE * ROUNDS;
    SemaphoreArray locks = SemaphoreArray.binary(device, MemoryScope.DEVICE, LOCKS, 1);
    I32Array counts = I32Array.zeros(device, LOCKS);
    Runnable contend =
        () ->
            device.launch(
                Grid.of(blocks, BLOCK_SIZE),
                t -> {
                  for (int round = 0; round < ROUNDS; round++) {
                    int slot = slot(t.index() * ROUNDS + round);
                    DeviceSemaphore lock = locks.get(slot);
                    lock.acquire();
                    counts.set(slot, counts.get(slot) + 1);
                    lock.release();
                  }
                });
    return new Trial(
        sections + " sections",
        1,
        contend,
        () -> {
          int[] expected = new int[LOCKS];
          for (int section = 0; section < sections; section++) expected[slot(section)]++;
          int[] actual = counts.toArray();
          for (int i = 0; i < LOCKS; i++) requireClose(i, actual[i], expected[i], 0);
        });
  }

  private static int slot(int section) {
    return (section * 0x9E3779B1) >>> 22;
  }
}
