package dev.weft.internal.backend.sim;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import dev.weft.internal.compiler.passes.Polling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A kernel as a flat list of steps over numbered registers.
 *
 * <p>A wave runs it with a mask of active lanes. Lanes that jump are parked at their label, and the
 * wave picks them up when it gets there, as a GPU without independent lanes does.
 */
final class Script {
  /** What a step does. */
  enum Kind {
    INSTRUCTION,
    /** Parks the lanes whose condition is false. */
    BRANCH,
    /** Picks up the parked lanes, after a branch or a block. */
    RESUME,
    /** Sets a label's parameters, without leaving. */
    ASSIGN,
    JUMP,
    /** Picks up the lanes that repeat a loop, and goes back. */
    REPEAT,
    FAULT,
    RETURN
  }

  /** One step. */
  static final class Step {
    final Kind kind;
    final Node node;
    final int[] operands;

    /** The registers that it sets. */
    int[] results = {};

    /** Where lanes are parked or picked up. */
    int parking;

    /** The step to go on with when no lane is active. */
    int ifNone;

    /** For a repeat: the loop's first step, whether the loop polls, and a line in it. */
    int loopStart;

    boolean polls;
    SourceLine line = SourceLine.NONE;

    Step(Kind kind, Node node, int[] operands) {
      this.kind = kind;
      this.node = node;
      this.operands = operands;
    }
  }

  final Kernel kernel;
  final boolean polls;
  final Effects effects;
  final Step[] steps;

  /** The registers, numbered in order. */
  final Map<Value, Integer> registers = new LinkedHashMap<>();

  final IdentityHashMap<Object, Integer> parkings = new IdentityHashMap<>();

  /** For a local buffer its offset in the thread's memory. */
  final Map<Buffer, Integer> localOffsets = new HashMap<>();

  int localBytes;

  private final List<Step> emitted = new ArrayList<>();
  private final Set<Label> polling;
  private final Set<Buffer> overlapping;

  Script(Kernel kernel, Set<Buffer> overlapping) {
    this.overlapping = overlapping;
    this.kernel = kernel;
    polling = Polling.loops(kernel.body());
    polls = !polling.isEmpty();
    effects = Effects.of(kernel.body());
    for (Buffer local : effects.in(Buffer.Space.LOCAL)) {
      localOffsets.put(local, localBytes);
      localBytes += local.bytes();
    }
    region(kernel.body());
    steps = emitted.toArray(Step[]::new);
  }

  /** Whether threads can race over a global buffer, or talk through it. */
  boolean isRacedOver(Buffer buffer) {
    return effects.written().contains(buffer)
        || effects.ordered().contains(buffer)
        || overlapping.contains(buffer);
  }

  /** The size of the smallest access to a space, which is how finely races are looked for there. */
  int finestAccess(Buffer.Space space) {
    return Stream.of(steps)
        .filter(
            step ->
                step.node instanceof Instruction i
                    && i.accessesMemory()
                    && i.access().buffer().space() == space)
        .mapToInt(step -> ((Instruction) step.node).access().element().bytes())
        .min()
        .orElse(Long.BYTES);
  }

  private void region(List<Node> region) {
    List<Step> own = new ArrayList<>();
    for (Node node : region) {
      switch (node) {
        case Instruction instruction ->
            add(Kind.INSTRUCTION, node, node.operands()).results = registers(List.of(instruction));
        case Node.If branch -> {
          Step test = add(Kind.BRANCH, node, node.operands());
          test.parking = parking(branch);
          region(branch.body());
          test.ifNone = emitted.size();
          own.add(resume(Kind.RESUME, node, branch));
        }
        case Node.Block block -> {
          region(block.body());
          own.add(resume(Kind.RESUME, node, block.label()));
        }
        case Node.Loop loop -> own.add(loop(loop));
        case Node.Jump jump -> {
          Step step = add(Kind.JUMP, node, node.operands());
          step.results = registers(jump.target().parameters());
          step.parking = parking(jump.target());
        }
        case Node.Fault _ -> add(Kind.FAULT, node, node.operands());
        case Node.Return _ -> add(Kind.RETURN, node, List.of());
      }
    }
    for (Step step : own) step.ifNone = emitted.size();
  }

  private Step loop(Node.Loop loop) {
    add(Kind.ASSIGN, loop, loop.operands()).results = registers(loop.label().parameters());
    int start = emitted.size();
    region(loop.body());
    Step repeat = resume(Kind.REPEAT, loop, loop.label());
    repeat.loopStart = start;
    repeat.polls = polling.contains(loop.label());
    List<SourceLine> lines = new ArrayList<>();
    Regions.forEach(
        loop.body(),
        node -> {
          if (node instanceof Node.If branch && !branch.isCheck()) lines.add(branch.line());
        });
    if (!lines.isEmpty()) repeat.line = lines.getFirst();
    else if (loop.body().getFirst() instanceof Instruction first) repeat.line = first.line();
    return repeat;
  }

  private Step resume(Kind kind, Node node, Object place) {
    Step step = add(kind, node, List.of());
    step.parking = parking(place);
    return step;
  }

  private Step add(Kind kind, Node node, List<Value> operands) {
    emitted.add(new Step(kind, node, registers(operands)));
    return emitted.getLast();
  }

  private int[] registers(List<? extends Value> values) {
    return values.stream()
        .mapToInt(value -> registers.computeIfAbsent(value, _ -> registers.size()))
        .toArray();
  }

  private int parking(Object place) {
    return parkings.computeIfAbsent(place, _ -> parkings.size());
  }
}
