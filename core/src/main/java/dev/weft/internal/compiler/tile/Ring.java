package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.List;

/**
 * The stages of a pipelined tile, as one side sees them. Each stage has a signal that it is full,
 * and one that it is free.
 *
 * <p>The consumers always hold one stage, at first stage 0, and let go of it when they come to the
 * next load. Producer and consumers come to the same loads in the same order, so each side needs
 * only to count.
 *
 * <p>Where two blocks share the tile, a stage is free when both have let go of it. Their producers
 * then take turns to fill it in both.
 */
final class Ring {
  private static final Value ZERO = Constant.of(0L);
  private static final Value STAGE = Constant.of(0L);
  private static final Value PARITY = Constant.of(1L);

  private final Builder out;
  private final Operand operand;
  private final int stages;
  private final int offset;
  private final int signals;

  /** Whether the other block of the cluster loads the same. */
  private final Value shared;

  private final Access position =
      Access.plain(Buffer.local("ring", 2 * Integer.BYTES), Element.I32);

  Ring(Builder out, TeamPlan plan, Operand operand, Value paired) {
    shared = plan.order().shared().contains(operand) ? paired : Constant.FALSE;
    this.out = out;
    this.operand = operand;
    Residency residency = plan.residency();
    stages = plan.stages(operand.tile());
    offset = residency.offset(operand.tile());
    signals =
        residency.signals()
            + List.copyOf(plan.operands.values()).indexOf(operand)
                * signalBytes(residency.stages());
  }

  static int signalBytes(int stages) {
    return 2 * stages * Long.BYTES;
  }

  /** By one thread, before all others use them. */
  void createSignals(int consumerWaves) {
    Value waves = out.apply(Op.MUL, blocks(), Constant.of(consumerWaves));
    for (int stage = 0; stage < stages; stage++) {
      out.emit(Op.SIGNAL_CREATE, Type.VOID, full(Constant.of(stage)), Constant.of(1));
      out.emit(Op.SIGNAL_CREATE, Type.VOID, free(Constant.of(stage)), waves);
    }
    out.emit(Op.SIGNAL_EXPECT, Type.VOID, full(Constant.of(0)), Constant.of(0));
    // PTX asks for a wait in every phase, before anyone arrives for the next.
    out.emit(Op.SIGNAL_AWAIT, Type.VOID, full(Constant.of(0)), Constant.of(0));
  }

  void start() {
    out.access(Op.CLEAR, position);
  }

  /** Where the present stage's elements are. */
  Value elements() {
    return scaled(offset, stage(), operand.stageBytes());
  }

  /**
   * The consumers' side of a load.
   *
   * @param keepsPrevious whether a product may still read that stage, until {@link #freePrevious}
   */
  void consume(boolean keepsPrevious) {
    if (!keepsPrevious) release(stage());
    Value parity = advance();
    out.emit(Op.SIGNAL_AWAIT, Type.VOID, full(stage()), parity);
  }

  void freePrevious() {
    Value stage = stage();
    Value next =
        out.apply(Op.SELECT, out.apply(Op.EQ, stage, Constant.of(0)), Constant.of(stages), stage);
    release(out.apply(Op.SUB, next, Constant.of(1)));
  }

  private void release(Value stage) {
    if (shared.equals(Constant.FALSE)) out.emit(Op.SIGNAL_ARRIVE, Type.VOID, free(stage));
    else out.emit(Op.CLUSTER_ARRIVE, Type.VOID, free(stage), blocks());
  }

  private Value blocks() {
    return out.apply(Op.SELECT, shared, Constant.of(2), Constant.of(1));
  }

  /** The producer's side. */
  void produce(int map, Value along, Value line, Value depth) {
    // In the first round it waits for the phase before the first, which counts as ended.
    Value parity = out.apply(Op.XOR, advance(), Constant.of(1));
    out.emit(Op.SIGNAL_AWAIT, Type.VOID, free(stage()), parity);
    Value full = full(stage());
    out.emit(Op.SIGNAL_EXPECT, Type.VOID, full, Constant.of(operand.bytes()));
    out.block(
        end -> {
          out.exitIf(
              shared,
              () -> {
                Value turn = out.apply(Op.XOR, stage(), out.emit(Op.BLOCK_INDEX, Type.I32));
                out.exitIf(
                    out.toCondition(out.apply(Op.AND, turn, Constant.of(1))), () -> out.jump(end));
                copy(Op.BULK_MULTICAST, map, full, along, line, depth);
                out.jump(end);
              });
          copy(Op.BULK_LOAD, map, full, along, line, depth);
        });
  }

  private void copy(Op op, int map, Value full, Value along, Value line, Value depth) {
    Value elements = elements();
    for (int panel = 0; panel < operand.bytes() / operand.panelBytes(); panel++) {
      Value target = out.apply(Op.ADD, elements, Constant.of(panel * operand.panelBytes()));
      Value start =
          out.apply(Op.ADD, along, Constant.of(panel * operand.width() / operand.elementBytes()));
      out.emit(op, Type.VOID, Constant.of(map), target, full, start, line, depth);
    }
  }

  /** Moves to the next stage, and gives the parity of the round. */
  private Value advance() {
    Value next = out.apply(Op.ADD, stage(), Constant.of(1));
    Value wraps = out.apply(Op.EQ, next, Constant.of(stages));
    Value parity = out.apply(Op.XOR, out.access(Op.LOAD, position, ZERO, PARITY), out.toInt(wraps));
    out.access(Op.STORE, position, ZERO, STAGE, out.apply(Op.SELECT, wraps, Constant.of(0), next));
    out.access(Op.STORE, position, ZERO, PARITY, parity);
    return parity;
  }

  private Value stage() {
    return stages == 1 ? Constant.of(0) : out.access(Op.LOAD, position, ZERO, STAGE);
  }

  private Value full(Value stage) {
    return scaled(signals, stage, 2 * Long.BYTES);
  }

  private Value free(Value stage) {
    return scaled(signals + Long.BYTES, stage, 2 * Long.BYTES);
  }

  private Value scaled(int start, Value stage, int step) {
    return out.apply(Op.ADD, out.apply(Op.MUL, stage, Constant.of(step)), Constant.of(start));
  }
}
