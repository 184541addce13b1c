package dev.weft.internal.tape;

import dev.weft.internal.compiler.autodiff.Activity;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.graph.Step;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Handle;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The tape: notes the work that touches tracked memory, and reverses it. */
public final class ReverseMode extends Mode {
  /**
   * One piece of work.
   *
   * @param outputs what it gave derivatives; if there are some and none has an adjoint, it is
   *     skipped
   * @param born those that had none before, and so need no adjoint after it
   */
  private record Entry(
      List<Allocation> outputs, List<Allocation> born, List<Need> needs, Runnable reverse) {}

  /** A hold on memory whose contents the backward pass reads, and a guard against writing it. */
  private static final class Need implements Runnable {
    final Memory hold;
    final String user;

    Need(Allocation allocation, String user) {
      hold = Handle.share(new Use(allocation, 0, false));
      this.user = user;
      allocation.watch(this);
    }

    @Override
    public void run() {
      if (!Handle.of(hold).isClosed())
        throw new IllegalStateException(
            "This would overwrite an array that the tape needs for "
                + user
                + ". Write to a new array, or call backward first");
    }

    void release() {
      Handle.of(hold).close();
    }
  }

  private final Deque<Entry> entries = new ArrayDeque<>();

  /** Memory whose adjoint the user may look at afterwards. */
  private final Set<Allocation> kept = new HashSet<>();

  /** What a rule that is being noted has asked to keep. */
  private List<Need> saved = new ArrayList<>();

  private boolean onlyNotes;
  private boolean reversing;
  private boolean used;

  public ReverseMode(DeviceRuntime device, Object facade) {
    super(device, facade);
  }

  public void watch(Allocation allocation) {
    checkUnused();
    tracked.add(allocation);
    kept.add(allocation);
  }

  public Memory adjoint(Allocation allocation, long offset) {
    if (!tracks(allocation))
      throw new IllegalArgumentException(
          "The array has no gradient, as it is not watched and depends on no array that is");
    if (used && !reversing && !kept.contains(allocation))
      throw new IllegalStateException(
          "The gradient of an array that is not watched is gone after backward");
    if (!reversing) kept.add(allocation);
    return shadow(allocation, offset, 0);
  }

  /** Takes new memory as the adjoint of a span, if that is a whole allocation without one. */
  public boolean offerAdjoint(Step.Span span, Supplier<Memory> first) {
    checkOpen();
    Allocation allocation = span.start().allocation();
    if (!reversing
        || !tracks(allocation)
        || hasShadow(allocation)
        || span.bytes() != allocation.bytes()
        || allocation.address() % Buffer.ALIGNMENT != 0) return false;
    adoptShadow(allocation, first.get());
    return true;
  }

  @Override
  public void launch(Operation.Run run) {
    Derived adjoint = Derived.of(run, Derived.ADJOINT, this::tracks, device.backend());
    Map<Allocation, Instruction> needs = adjoint == null ? Map.of() : adjoint.needs(run);
    if (adjoint != null) checkContext();
    for (Use use : run.uses()) {
      Instruction load = needs.get(use.allocation());
      if (load != null && use.writes())
        throw Activity.refusal(
            load,
            "a kernel that overwrites `"
                + load.access().buffer().name()
                + "`, which its derivative reads",
            "Write to a new array");
    }
    if (!onlyNotes) device.launcher().submit(Derived.plain(run, device.backend()));
    if (adjoint == null) return;
    List<Need> held = new ArrayList<>();
    needs.forEach((allocation, load) -> held.add(new Need(allocation, describe(load))));
    note(
        adjoint.outputs().stream().map(use -> run.uses().get(use).allocation()).toList(),
        held,
        () -> device.launcher().submit(adjoint.bind(run, this::shadow)));
  }

  private static String describe(Instruction load) {
    SourceLine line = load.line().authored();
    return "the read of `"
        + load.access().buffer().name()
        + "` at "
        + line.file()
        + ":"
        + line.number();
  }

  @Override
  public void overwriting(Use target, long bytes) {
    if (!tracks(target.allocation())) return;
    checkContext();
    target.allocation().beforeWrite();
    note(List.of(target.allocation()), List.of(), () -> zeroShadow(target, bytes, 0));
  }

  /** Keeps an allocation as it is until the rule that is noted next has been reversed. */
  public Memory save(Use place) {
    checkUnused();
    saved.add(new Need(place.allocation(), "a rule"));
    return saved.getLast().hold.shift(place.offset());
  }

  /** Notes work that has been done, and that set all of {@code outputs} anew. */
  public void rule(List<Step.Span> outputs, Runnable backward) {
    checkUnused();
    checkContext();
    List<Step.Span> overwritten =
        outputs.stream().filter(span -> tracks(span.start().allocation())).toList();
    note(
        outputs.stream().map(span -> span.start().allocation()).toList(),
        saved,
        () -> {
          backward.run();
          overwritten.forEach(span -> zeroShadow(span.start(), span.bytes(), 0));
        });
    saved = new ArrayList<>();
  }

  /** Notes the kernels of {@code work} without running them. */
  public void noteOnly(Runnable work) {
    checkUnused();
    boolean before = onlyNotes;
    onlyNotes = true;
    try {
      work.run();
    } finally {
      onlyNotes = before;
    }
  }

  private void note(List<Allocation> outputs, List<Need> needs, Runnable reverse) {
    List<Allocation> born = new ArrayList<>();
    for (Allocation output : outputs) {
      if (tracked.add(output)) born.add(output);
    }
    entries.push(new Entry(outputs, born, needs, reverse));
  }

  public void backward() {
    checkUnused();
    checkContext();
    used = true;
    reversing = true;
    stop();
    try {
      for (Entry entry; (entry = entries.peek()) != null; entries.pop()) {
        if (entry.outputs.isEmpty() || entry.outputs.stream().anyMatch(this::hasShadow))
          entry.reverse.run();
        entry.needs.forEach(Need::release);
        entry.born.stream().filter(born -> !kept.contains(born)).forEach(this::freeShadow);
      }
    } finally {
      reversing = false;
      releaseNeeds();
    }
  }

  public boolean isPlayedBack() {
    return used;
  }

  private void checkUnused() {
    checkOpen();
    if (used) throw new IllegalStateException("The tape has been played back. Open a new one");
  }

  private void releaseNeeds() {
    entries.forEach(entry -> entry.needs.forEach(Need::release));
    entries.clear();
    saved.forEach(Need::release);
  }

  @Override
  public void close() {
    super.close();
    releaseNeeds();
  }
}
