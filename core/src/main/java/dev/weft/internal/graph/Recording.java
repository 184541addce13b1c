package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Event;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.OrderedStream;
import dev.weft.internal.runtime.Recorder;
import dev.weft.internal.runtime.Transfers;
import dev.weft.internal.runtime.Use;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** Collects the steps of one graph, and holds the memory that they use. */
public final class Recording implements Recorder {
  /** The deepest nesting of loops, branches and routines. */
  public static final int MAX_DEPTH = 64;

  /** The most steps, which bounds what graphs that replay graphs can grow to. */
  public static final int MAX_STEPS = 1 << 20;

  private final DeviceRuntime device;
  private final Map<OrderedStream, Integer> lanes = new HashMap<>();
  private final Temporaries temporaries = new Temporaries();
  private final Set<Allocation> held = new HashSet<>();
  private final Set<Allocation> scratch = new HashSet<>();

  /** Each pair that the work looked at, and whether it was swapped then. */
  private final Map<Alternation, Boolean> pairs = new LinkedHashMap<>();

  private final Queue<Runnable> last = new ArrayDeque<>();
  private List<Step> steps = new ArrayList<>();
  private Object place = new Object();

  /** The bodies around the present one, from the outside in. */
  private List<Outer> around = new ArrayList<>();

  private int laneCount;
  private int depth;
  private int size;
  private boolean open = true;

  /** A body whose next step, a loop or a branch, began at this time. */
  private record Outer(Object place, List<Step> steps, long time) {}

  private Recording(DeviceRuntime device) {
    this.device = device;
    lanes.put(device.currentStream(), laneCount++);
  }

  /** Records what {@code work} gives the device on this thread. */
  public static RecordedGraph of(DeviceRuntime device, Consumer<Recording> work) {
    Recording recording = new Recording(device);
    try {
      device.withRecorder(
          recording,
          () -> {
            work.accept(recording);
            while (!recording.last.isEmpty()) recording.last.remove().run();
          });
      return recording.finish();
    } catch (RuntimeException | Error e) {
      recording.abandon();
      throw e;
    } finally {
      recording.open = false;
      recording.pairs.forEach((pair, swapped) -> pair.swapped = swapped);
    }
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public Object place() {
    return place;
  }

  @Override
  public void add(Operation operation) {
    boolean empty =
        (operation instanceof Operation.Copy copy && copy.bytes() == 0)
            || (operation instanceof Operation.Zero zero && zero.bytes() == 0);
    if (!empty) add(lane(), operation);
  }

  @Override
  public void allocated(Allocation allocation) {
    temporaries.add(allocation);
  }

  @Override
  public Allocation constant(MemorySegment contents) {
    Recorder current = device.recorder();
    device.setRecorder(null);
    try {
      Allocation constant = device.borrow(contents.byteSize(), false);
      held.add(constant);
      Transfers.upload(contents, constant, 0);
      return constant;
    } finally {
      device.setRecorder(current);
    }
  }

  @Override
  public void mark(OrderedStream stream, Event event) {
    append(new Step.Mark(lane(stream), event, false));
  }

  @Override
  public void await(OrderedStream stream, Event event) {
    append(new Step.Await(lane(stream), event, false));
  }

  public void atEnd(Runnable work) {
    last.add(work);
  }

  public boolean encloses(Object body) {
    return levelOf(body) >= 0;
  }

  /** Adds work to a body around the present one, or else to the present one. */
  public void runIn(Object body, Runnable work) {
    int level = levelOf(body);
    if (level < 0) {
      work.run();
      return;
    }
    List<Outer> all = around;
    Outer present = new Outer(place, steps, temporaries.backdate(all.get(level).time));
    around = new ArrayList<>(all.subList(0, level));
    place = body;
    steps = all.get(level).steps;
    try {
      work.run();
    } finally {
      around = all;
      place = present.place;
      steps = present.steps;
      temporaries.backdate(present.time);
    }
  }

  private int levelOf(Object body) {
    return around.stream().map(Outer::place).toList().indexOf(body);
  }

  public void loop(Use flag, Runnable body) {
    long start = temporaries.tick();
    touch(lane(), List.of(flag));
    append(new Step.Loop(flag, conditional(start, body)));
    temporaries.endLoop(start);
  }

  public void branch(Use flag, Runnable then, Runnable otherwise) {
    long start = temporaries.tick();
    touch(lane(), List.of(flag));
    append(new Step.Branch(flag, conditional(start, then), conditional(start, otherwise)));
  }

  public void group(String name, List<Long> parameters, List<Step.Span> memory, Runnable body) {
    group(lane(), name, parameters, memory, body);
  }

  /** Adds a saved graph's steps, and has {@code routines} give the work of each group anew. */
  public void load(List<Step> saved, Set<Allocation> theirScratch, Consumer<Step.Group> routines) {
    scratch.addAll(theirScratch);
    laneCount = Dependencies.lanes(saved).max().orElse(0) + 1;
    reissue(
        saved,
        lane -> lane,
        (group, _) -> {
          lanes.put(device.currentStream(), group.lane());
          routines.accept(group);
        });
  }

  /** Adds another graph's steps, as work of the current stream. */
  void inline(List<Step> others, Set<Allocation> theirScratch) {
    scratch.addAll(theirScratch);
    int home = lane();
    Map<Integer, Integer> renamed = new LinkedHashMap<>(Map.of(0, home));
    Dependencies.lanes(others)
        .forEach(
            lane -> {
              if (renamed.putIfAbsent(lane, laneCount) == null)
                append(new Step.Follow(laneCount++, home));
            });
    reissue(others, lane -> Objects.requireNonNull(renamed.get(lane)), (_, body) -> body.run());
    for (int lane : renamed.values()) {
      if (lane != home) append(new Step.Follow(home, lane));
    }
  }

  void follow(Alternation pair) {
    if (!pair.isHeld()) return;
    pairs.putIfAbsent(pair, pair.swapped);
    touch(lane(), List.of(new Use(pair.first, 0, false), new Use(pair.second, 0, false)));
  }

  private void reissue(
      List<Step> others, IntUnaryOperator lane, BiConsumer<Step.Group, Runnable> fill) {
    for (Step step : others) {
      switch (step) {
        case Step.Work work -> add(lane.applyAsInt(work.lane()), work.operation());
        case Step.Mark mark ->
            append(new Step.Mark(lane.applyAsInt(mark.lane()), mark.event(), false));
        case Step.Await wait ->
            append(new Step.Await(lane.applyAsInt(wait.lane()), wait.event(), false));
        case Step.Follow follow ->
            append(
                new Step.Follow(lane.applyAsInt(follow.lane()), lane.applyAsInt(follow.other())));
        case Step.Join join -> append(join);
        case Step.Loop loop -> loop(loop.flag(), () -> reissue(loop.body(), lane, fill));
        case Step.Branch branch ->
            branch(
                branch.flag(),
                () -> reissue(branch.then(), lane, fill),
                () -> reissue(branch.otherwise(), lane, fill));
        case Step.Group group ->
            group(
                lane.applyAsInt(group.lane()),
                group.name(),
                group.parameters(),
                group.memory(),
                () -> fill.accept(group, () -> reissue(group.body(), lane, fill)));
      }
    }
  }

  private void add(int lane, Operation operation) {
    for (Use use : operation.uses()) {
      if (use.writes()) use.allocation().beforeWrite();
    }
    touch(lane, operation.uses());
    append(new Step.Work(lane, operation));
  }

  private void group(
      int lane, String name, List<Long> parameters, List<Step.Span> memory, Runnable body) {
    // Another device may take its arrays in another order, so they all live throughout.
    List<Use> uses = memory.stream().map(Step.Span::start).toList();

    touch(lane, uses);
    List<Step> inner = nested(body);
    touch(lane, uses);
    append(new Step.Group(lane, name, parameters, memory, inner));
  }

  /**
   * Only the device knows how often a body runs, so it must leave each pair's roles as they were.
   */
  private List<Step> conditional(long start, Runnable body) {
    Map<Alternation, Boolean> before = new HashMap<>();
    pairs.keySet().forEach(pair -> before.put(pair, pair.swapped));
    Outer outer = new Outer(place, steps, start);
    return nested(
        () -> {
          around.add(outer);
          place = new Object();
          try {
            body.run();
          } finally {
            place = around.removeLast().place;
          }
          pairs.forEach(
              (pair, atFirst) -> {
                if (!pair.isHeld() || pair.swapped == before.getOrDefault(pair, atFirst)) return;
                add(pair.exchange());
                pair.swapped = !pair.swapped;
              });
        });
  }

  private List<Step> nested(Runnable body) {
    if (depth == MAX_DEPTH)
      throw new IllegalStateException(
          "A graph's loops and branches can nest " + MAX_DEPTH + " deep");
    List<Step> outer = steps;
    steps = new ArrayList<>();
    depth++;
    try {
      body.run();
      return steps;
    } finally {
      steps = outer;
      depth--;
    }
  }

  private void append(Step step) {
    if (++size > MAX_STEPS)
      throw new IllegalStateException(
          "A graph can have "
              + MAX_STEPS
              + " steps. Use repeatWhile, or replay a smaller one often");
    steps.add(step);
  }

  private void touch(int lane, List<Use> uses) {
    temporaries.tick();
    for (Use use : uses) {
      Allocation allocation = use.allocation();
      if (temporaries.use(allocation, lane) || held.contains(allocation)) continue;
      allocation.retain();
      held.add(allocation);
    }
  }

  private int lane() {
    return lane(device.currentStream());
  }

  private int lane(OrderedStream stream) {
    stream.checkOpen();
    return lanes.computeIfAbsent(stream, _ -> laneCount++);
  }

  private RecordedGraph finish() {
    Map<Allocation, Use> places = new HashMap<>();
    List<Allocation> unwritten = new ArrayList<>();
    for (List<Allocation> sharing : temporaries.settle(held, unwritten)) {
      long bytes = sharing.stream().mapToLong(Allocation::bytes).max().orElseThrow();
      Allocation bin = device.borrow(bytes, false);
      held.add(bin);
      scratch.add(bin);
      sharing.forEach(temporary -> places.put(temporary, new Use(bin, 0, true)));
    }
    // A graph that is saved before its first replay would put the pool's old contents in the file.
    unwritten.forEach(device::wipe);
    List<RecordedGraph.Followed> followed = new ArrayList<>();
    pairs.forEach(
        (pair, atFirst) -> {
          if (held.contains(pair.first) && held.contains(pair.second))
            followed.add(new RecordedGraph.Followed(pair, atFirst, pair.swapped != atFirst));
        });
    return new RecordedGraph(device, Steps.relocate(steps, places), held, scratch, followed);
  }

  private void abandon() {
    List<List<Allocation>> _ = temporaries.settle(held, new ArrayList<>());
    held.forEach(Allocation::release);
  }
}
