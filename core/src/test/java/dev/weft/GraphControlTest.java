package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Loops and branches, whose oracle is the same work on Java's own variables. */
class GraphControlTest {
  @OnEveryDevice
  void workCanBePutAheadOfTheLoopThatIsBeingRecorded(Device device) {
    I32Array rounds = I32Array.zeros(device, 1);
    I32Array total = I32Array.zeros(device, 2);
    Graph graph =
        device.record(
            () -> {
              RecordingPlace outer = device.recordingPlace();
              device.repeatWhile(
                  rounds,
                  () -> {
                    // Its memory is free again before the loop asks for the work ahead of it.
                    try (I32Array spent = I32Array.zeros(device, 1)) {
                      device.forEach(1, _ -> rounds.set(0, rounds.get(0) - 1 + spent.get(0)));
                    }
                    I32Array[] early = new I32Array[1];
                    assertTrue(outer.enclosesPresent());
                    outer.run(
                        () -> {
                          early[0] = rounds.copy();
                          device.forEach(1, _ -> total.set(1, total.get(1) + 1));
                        });
                    try (I32Array first = early[0]) {
                      device.forEach(1, _ -> total.set(0, total.get(0) + first.get(0)));
                    }
                  });
              assertFalse(outer.enclosesPresent());
            });
    graph.replay();
    rounds.fill(3);
    graph.replay();
    assertArrayEquals(new int[] {9, 2}, total.toArray());
  }

  private static void set(I32Array flag, IndexFn<Boolean> test) {
    flag.device().forEach(1, i -> flag.set(0, test.apply(i) ? 1 : 0));
  }

  /** Takes {@code state[0]} down to 1 as Collatz does, and counts the steps in {@code state[1]}. */
  static void collatz(I32Array state) {
    Device device = state.device();
    try (I32Array going = I32Array.zeros(device, 1);
        I32Array odd = I32Array.zeros(device, 1)) {
      set(going, _ -> state.get(0) != 1);
      device.repeatWhile(
          going,
          () -> {
            set(odd, _ -> state.get(0) % 2 == 1);
            device.when(
                odd,
                () -> {
                  device.forEach(1, _ -> state.set(0, 3 * state.get(0) + 1));
                  odd.fill(0);
                },
                () -> device.forEach(1, _ -> state.set(0, state.get(0) / 2)));
            device.forEach(1, _ -> state.set(1, state.get(1) + 1));
            set(going, _ -> state.get(0) != 1);
          });
    }
  }

  static int collatzSteps(int n) {
    return n == 1 ? 0 : 1 + collatzSteps(n % 2 == 1 ? 3 * n + 1 : n / 2);
  }

  @OnEveryDevice
  void aLoopWithABranchTakesJavasNumberOfRounds(Device device) {
    I32Array state = I32Array.zeros(device, 2);
    Graph graph = device.record(() -> collatz(state));
    for (int n : new int[] {1, 2, 6, 27}) {
      for (Runnable run : List.<Runnable>of(graph::replay, () -> collatz(state))) {
        state.copyFrom(new int[] {n, 0});
        run.run();
        assertArrayEquals(new int[] {1, collatzSteps(n)}, state.toArray());
      }
    }
  }

  /** Runs {@code body} {@code rounds[0]} times. */
  private static void times(I32Array rounds, Runnable body) {
    try (I32Array left = rounds.copy()) {
      rounds
          .device()
          .repeatWhile(
              left,
              () -> {
                body.run();
                left.device().forEach(1, _ -> left.set(0, left.get(0) - 1));
              });
    }
  }

  private static void increment(I32Array x) {
    x.device().forEach(x.length(), i -> x.set(i, x.get(i) + 1));
  }

  @OnEveryDevice
  void nothingChangesAfterALoopHasEnded(Device device) {
    I32Array rounds = I32Array.zeros(device, 1);
    I32Array counter = I32Array.zeros(device, 3);
    I32Array lagging = I32Array.pinned(device, 3);
    I32Array[] zeroed = new I32Array[1];
    Graph graph =
        device.record(
            () ->
                times(
                    rounds,
                    () -> {
                      lagging.copyFrom(counter);
                      zeroed[0] = I32Array.zeros(device, 3);
                      increment(zeroed[0]);
                      increment(counter);
                    }));
    for (int count : new int[] {0, 1, 2, 15, 16, 17, 33}) {
      rounds.fill(count);
      counter.fill(0);
      lagging.fill(-1);
      zeroed[0].fill(-1);
      graph.replay();
      assertEquals(
          List.of(count, count - 1, count == 0 ? -1 : 1),
          List.of(counter.get(2), lagging.get(2), zeroed[0].get(2)));
    }
  }

  @OnEveryDevice
  void loopsNestAndHoldForksNativeCallsAndResidentGrids(Device device) {
    I32Array outer = I32Array.of(device, new int[] {3});
    I32Array inner = I32Array.zeros(device, 1);
    I32Array total = I32Array.zeros(device, 2);
    AtomicInteger calls = new AtomicInteger();
    Runnable round =
        () -> {
          increment(inner);
          times(
              inner,
              () -> {
                try (DeviceStream side = device.newStream();
                    var _ = side.use()) {
                  increment(total);
                }
                device.launch(
                    Grid.resident(32).withMaxBlocks(2),
                    t -> {
                      t.gridBarrier();
                      if (t.index() == 0) total.set(1, 2 * total.get(1));
                    });
              });
        };
    device.record(() -> times(outer, round)).replay();
    assertArrayEquals(new int[] {6, 126}, total.toArray());
    NativeCall count = NativeCall.of("count", _ -> calls.incrementAndGet());
    device
        .record(
            () ->
                times(
                    outer,
                    () -> {
                      round.run();
                      device.when(inner, () -> device.call(count));
                    }))
        .replay();
    assertArrayEquals(new int[] {21, (1 << 22) - 2}, total.toArray());
    assertEquals(3, calls.get());
  }

  @OnEveryDevice
  void anArrayFreedInsideALoopLivesThroughIt(Device device) {
    I32Array rounds = I32Array.of(device, new int[] {5});
    I32Array sum = I32Array.zeros(device, 1);
    Graph graph =
        device.record(
            () -> {
              I32Array before = I32Array.of(device, new int[] {7});
              times(
                  rounds,
                  () -> {
                    device.forEach(1, _ -> sum.set(0, sum.get(0) + before.get(0)));
                    before.close();
                    try (I32Array later = I32Array.zeros(device, 1)) {
                      increment(later);
                    }
                  });
            });
    graph.replay();
    graph.replay();
    assertEquals(70, sum.get(0));
  }

  @OnEveryDevice
  void aPairSwappedInALoopEndsWhereDirectCallsLeaveIt(Device device) {
    I32Array rounds = I32Array.zeros(device, 1);
    BufferPair<I32Array> pair = BufferPair.of(I32Array.zeros(device, 3), I32Array.zeros(device, 3));
    Graph graph = device.record(() -> times(rounds, () -> GraphTest.advance(pair)));
    int steps = 0;
    for (int count : new int[] {1, 0, 4, 3}) {
      rounds.fill(count);
      graph.replay();
      steps += count;
      assertEquals((1 << steps) - 1, pair.current().get(0));
      assertEquals((1 << (steps - 1)) - 1, pair.next().get(0));
    }
  }

  @OnEveryDevice
  void aFaultEndsALoopThatWouldNotEnd(Device device) {
    I32Array always = I32Array.of(device, new int[] {1});
    I32Array x = I32Array.zeros(device, 5);
    Graph graph =
        device.record(
            () -> {
              x.fill(0);
              device.repeatWhile(
                  always,
                  () ->
                      device.repeatWhile(
                          always,
                          () -> device.forEach(1, _ -> x.set(0, x.get(x.get(0)) + x.get(0) + 1))));
            });
    for (int replay = 0; replay < 2; replay++) {
      graph.replay();
      assertEquals(
          "Index 5 out of bounds for length 5",
          assertThrows(IndexOutOfBoundsException.class, device::synchronize).getMessage());
    }
  }

  @OnEveryDevice
  void aTimerInALoopTimesEachRound(Device device) {
    I32Array rounds = I32Array.of(device, new int[] {3});
    DeviceTimer timer = DeviceTimer.of(device);
    DeviceTimer whole = DeviceTimer.of(device);
    device
        .record(
            () ->
                whole.time(
                    () -> times(rounds, () -> timer.time(() -> GraphTest.linger(device, 2)))))
        .replay();
    assertEquals(3, timer.count());
    assertTrue(
        timer.last().toMillis() >= 2 && timer.total().toMillis() >= 6, timer.total()::toString);
    assertTrue(whole.last().compareTo(timer.total()) >= 0);
    timer.reset();
    assertEquals(Duration.ZERO, timer.total());
  }

  @OnEveryDevice
  void badFlagsAndEndlessNestingAreRefused(Device device) {
    I32Array flag = I32Array.zeros(device, 1);
    I32Array elsewhere = I32Array.zeros(Device.of(device.name().equals("cpu") ? "jvm" : "cpu"), 1);
    GraphTest.assertMessage("no elements", () -> device.when(flag.slice(0, 0), () -> {}));
    GraphTest.assertMessage("copyTo", () -> device.repeatWhile(elsewhere, () -> {}));
    Runnable[] endless = new Runnable[1];
    endless[0] = () -> device.when(flag, endless[0]);
    GraphTest.assertMessage("64 deep", () -> device.record(endless[0]));
  }

  /** Random programs of temporaries, streams, loops and branches. */
  @OnEveryDevice
  void randomProgramsReplayAsTheyRunDirectly(Device device) {
    for (int seed = 0; seed < 12; seed++) {
      try (var _ = Scope.open();
          DeviceStream side = device.newStream()) {
        List<I32Array> direct =
            Stream.generate(() -> I32Array.of(device, new int[] {3})).limit(4).toList();
        List<I32Array> replayed = direct.stream().map(I32Array::copy).toList();
        long program = seed;
        Graph graph = device.record(() -> scramble(program, 3, replayed, side));
        for (int round = 0; round < 2; round++) {
          scramble(program, 3, direct, side);
          graph.replay();
          for (int i = 0; i < direct.size(); i++)
            assertEquals(direct.get(i).get(0), replayed.get(i).get(0), "seed " + seed);
        }
      }
    }
  }

  private static void scramble(long seed, int depth, List<I32Array> arrays, DeviceStream side) {
    Random random = new Random(seed * 7919);
    Device device = side.device();
    for (int step = 0; step < 4; step++) {
      I32Array a = arrays.get(random.nextInt(arrays.size()));
      I32Array b = arrays.get(random.nextInt(arrays.size()));
      long inner = random.nextLong();
      Runnable nested = () -> scramble(inner, depth - 1, arrays, side);
      int kind = depth == 0 ? 0 : random.nextInt(6);
      try (I32Array temporary = a.copy()) {
        if (kind == 2 || kind == 3)
          device.forEach(1, _ -> temporary.set(0, Math.floorMod(temporary.get(0), 3)));
        switch (kind) {
          case 1 -> {
            try (var _ = side.use()) {
              nested.run();
            }
          }
          case 2 -> times(temporary, nested);
          case 3 -> device.when(temporary, nested, () -> scramble(~inner, depth - 1, arrays, side));
          case 4 -> scramble(inner, depth - 1, List.of(a, b, temporary), side);
          default -> {}
        }
        device.forEach(1, _ -> b.set(0, 31 * b.get(0) + temporary.get(0) + 1));
      }
    }
  }
}
