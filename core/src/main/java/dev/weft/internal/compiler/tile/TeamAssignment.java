package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.DeadCode;
import dev.weft.internal.compiler.passes.Polling;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides who multiplies in a kernel that may get a {@link TeamPlan}: teams if all factors are
 * halves, and otherwise each wave alone. It folds all that follows from that, and from no thread
 * ever being missing.
 */
final class TeamAssignment extends Rewriter {
  private final int threads;
  private final boolean inTeams;

  private TeamAssignment(int threads, boolean inTeams) {
    super(new Builder());
    this.threads = threads;
    this.inTeams = inTeams;
  }

  /** Null if the kernel can have no such plan. */
  static @Nullable Kernel of(Kernel kernel) {
    List<Instruction> products = Regions.instructions(kernel.body(), Op.MATRIX_PRODUCT);
    boolean inTeams = products.stream().allMatch(product -> MatrixFormat.of(product).isHalf());
    if (products.isEmpty()
        || kernel.form().resident()
        || kernel.form().blockSize() % TeamLayout.THREADS != 0
        || !Polling.loops(kernel.body()).isEmpty()
        || Regions.any(kernel.body(), TeamAssignment::rulesItOut)
        || (inTeams && !suitsTeams(kernel))) return null;
    return DeadCode.remove(new TeamAssignment(kernel.form().blockSize(), inTeams).rewrite(kernel));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    return switch (old.op()) {
      case BARRIER -> {
        super.instruction(old, operands);
        yield Constant.TRUE;
      }
      case LANE_COUNT -> Constant.TRUE;
      case MATRIX_TEAM -> Constant.of(layoutOf(old) == null ? 1 : TeamLayout.WAVES);
      case MATRIX_PART -> {
        TeamLayout layout = layoutOf(old);
        yield layout == null ? operands[2] : Constant.of(layout.partColumns());
      }
      case TILE_PRODUCT, TILE_HELD_PRODUCT ->
          inTeams ? super.instruction(old, operands) : Constant.of(0);
      case TILE_STORE ->
          inTeams ? super.instruction(old, operands) : out.emit(Op.TILE_MAP, Type.VOID);
      default -> super.instruction(old, operands);
    };
  }

  private @Nullable TeamLayout layoutOf(Instruction sums) {
    return inTeams
        ? TeamLayout.of(sums.constantOperand(0), sums.constantOperand(1), threads)
        : null;
  }

  private static boolean suitsTeams(Kernel kernel) {
    List<TileSite> products = TileSite.in(kernel).stream().filter(TileSite::isProduct).toList();
    return !products.isEmpty()
        && products.stream()
            .allMatch(
                site ->
                    site.sums() != null
                        && TeamPlan.layoutOf(site, kernel) != null
                        && (site.is(Op.TILE_PRODUCT) || site.held() != null))
        && Regions.instructions(kernel.body(), Op.MATRIX_PART).stream()
            .allMatch(part -> keepsRowsWhole(part, kernel));
  }

  /**
   * Row reductions and held factors rely on it, where the front end has given each wave whole rows.
   */
  private static boolean keepsRowsWhole(Instruction part, Kernel kernel) {
    TeamLayout layout =
        TeamLayout.of(part.constantOperand(0), part.constantOperand(1), kernel.form().blockSize());
    return part.constantOperand(2) != part.constantOperand(1)
        || (layout != null && layout.across() == 1);
  }

  private static boolean rulesItOut(Node node) {
    if (!(node instanceof Instruction i)) return false;
    return switch (i.op()) {
      case TICKET -> true;
      case MATRIX_PRODUCT -> i.constantOperand(4) != TeamLayout.WAVE_SIZE;
      case TILE_OFFSET, TILE_SWIZZLE -> !isKnown(i.operands().subList(0, 1));
      case TILE_LOAD -> !isKnown(i.operands().subList(0, 3));
      case TILE_STORE -> !isKnown(i.operands().subList(0, 3));
      case TILE_PRODUCT, TILE_HELD_PRODUCT, MATRIX_TEAM, MATRIX_PART -> !isKnown(i.operands());
      default -> false;
    };
  }

  private static boolean isKnown(List<Value> values) {
    return values.stream()
        .allMatch(value -> value instanceof Constant || TileDeclaration.of(value) != null);
  }
}
