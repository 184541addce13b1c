package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Every launch draws its tickets from zero, although launches share sheets of counters. */
class TicketsTest {
  private static final int BLOCKS = 3;

  /** Enough to fill two sheets, so that the first is zeroed and used again. */
  private static final int LAUNCHES = 600;

  @OnEveryDevice
  void startAtZeroInEveryLaunch(Device device) {
    I32Array drawn = I32Array.zeros(device, BLOCKS);
    long used = device.memory().usedBytes();
    draw(drawn, LAUNCHES);
    assertEach(LAUNCHES, drawn);
    assertTrue(device.memory().usedBytes() <= used);
  }

  @OnEveryDevice
  void startAtZeroInEveryReplay(Device device) {
    I32Array drawn = I32Array.zeros(device, BLOCKS);
    Graph graph = device.record(() -> draw(drawn, 2));
    for (int round = 0; round < 3; round++) {
      graph.replay();
      draw(drawn, 1);
    }
    assertEach(9, drawn);
  }

  @OnFastDevices
  void startAtZeroWhileThreadsShareAStreamAndOthersComeAndGo(Device device) {
    I32Array shared = I32Array.zeros(device, BLOCKS);
    Runnable inTheDefaultStream = () -> draw(shared, LAUNCHES);
    Runnable inNewStreams =
        () -> {
          for (int round = 0; round < 20; round++) {
            try (DeviceStream stream = device.newStream();
                var _ = stream.use();
                I32Array own = I32Array.zeros(device, BLOCKS)) {
              draw(own, 30);
              assertEach(30, own);
            }
          }
        };
    List<CompletableFuture<Void>> all =
        IntStream.range(0, 6)
            .mapToObj(id -> id < 4 ? inTheDefaultStream : inNewStreams)
            .map(work -> CompletableFuture.runAsync(work, Thread.ofPlatform()::start))
            .toList();
    all.forEach(CompletableFuture::join);
    assertEach(4 * LAUNCHES, shared);
  }

  private static void draw(I32Array drawn, int launches) {
    for (int i = 0; i < launches; i++)
      drawn.device().launch(Grid.of(BLOCKS, 1), t -> drawn.atomicAdd(t.ticket(), 1));
  }

  private static void assertEach(int expected, I32Array drawn) {
    assertArrayEquals(IntStream.generate(() -> expected).limit(BLOCKS).toArray(), drawn.toArray());
  }
}
