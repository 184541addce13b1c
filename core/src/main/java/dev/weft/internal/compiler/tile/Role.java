package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the producer's and the consumers' copies of a kernel have in common. */
abstract class Role extends Rewriter {
  static final Value COUNT = new Value.Argument(Type.I64, LaunchWords.COUNT, "count");

  final TeamPlan plan;
  final Map<TileDeclaration, Ring> rings = new LinkedHashMap<>();
  private final Value paired;
  private @Nullable Value block;

  /** Where a return leads. */
  private @Nullable Label end;

  Role(Builder out, TeamPlan plan, Value paired) {
    super(out);
    this.plan = plan;
    this.paired = paired;
    plan.operands.forEach(
        (tile, operand) -> {
          if (operand.isPipelined()) rings.put(tile, new Ring(out, plan, operand, paired));
        });
  }

  /** Emits this role's whole work. */
  void run() {
    rings.values().forEach(Ring::start);
    Value first = out.emit(Op.BLOCK_INDEX, Type.I32);
    if (!plan.isPipelined()) {
      runBlock(first);
      return;
    }
    out.countedLoop(
        out.convert(Type.I64, first),
        COUNT,
        out.convert(Type.I64, out.emit(Op.BLOCK_COUNT, Type.I32)),
        1,
        index ->
            runBlock(
                plan.order()
                    .block(
                        out, out.convert(Type.I32, index), out.convert(Type.I32, COUNT), paired)));
  }

  void runBlock(Value index) {
    block = index;
    out.block(
        label -> {
          end = label;
          copy(plan.kernel.body());
        });
  }

  final void leaveBlock() {
    out.jump(Objects.requireNonNull(end));
  }

  /** Null unless the site is a bulk copy. */
  final @Nullable Window windowOf(TileSite site) {
    return plan.windows.get(site.label());
  }

  final int mapOf(TileSite site) {
    return Objects.requireNonNull(plan.mapNumbers.get(site.label()));
  }

  final Ring ringOf(TileSite load) {
    return Objects.requireNonNull(rings.get(load.tile(0)));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    return switch (old.op()) {
      case BLOCK_INDEX -> Objects.requireNonNull(block);
      case BLOCK_COUNT -> out.convert(Type.I32, COUNT);
      case BARRIER, LANE_COUNT -> Constant.TRUE;
      case TILE_SWIZZLE -> {
        Operand operand = plan.operands.get(TileDeclaration.of(old.operand(0)));
        yield Constant.of(operand == null || !operand.swizzled() ? 0 : operand.width());
      }

      default ->
          old.op() == Op.SHARED_TILE || old.op().kind() == Op.Kind.TILE
              ? Constant.of(0L)
              : super.instruction(old, operands);
    };
  }
}
