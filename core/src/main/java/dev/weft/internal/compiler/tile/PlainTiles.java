package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.DeadCode;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The lowering that any device can run, and that defines what the others must compute. Tiles have
 * padded rows, each wave multiplies alone, and every operation keeps its plain form.
 */
public final class PlainTiles extends Rewriter {
  private final Map<TileDeclaration, Value> offsets = new HashMap<>();

  private final Stages stages = new Stages(out);

  private PlainTiles(Kernel kernel) {
    super(new Builder());
    long offset = TileDeclaration.arrayBytes(kernel);
    for (TileDeclaration tile : TileDeclaration.in(kernel)) {
      offsets.put(tile, Constant.of(offset));
      offset += tile.plainBytes();
    }
  }

  public static Kernel apply(Kernel kernel) {
    boolean any =
        Regions.any(
            kernel.body(),
            node ->
                node instanceof Instruction i
                    && (i.op() == Op.SHARED_TILE || i.op().kind() == Op.Kind.TILE));
    return any ? DeadCode.remove(new PlainTiles(kernel).rewrite(kernel)) : kernel;
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (old.op() == Op.TILE_STAGE) stages.choose(old, operands[1]);
    return switch (old.op()) {
      case SHARED_TILE -> Objects.requireNonNull(offsets.get(TileDeclaration.of(old)));
      case TILE_OFFSET -> {
        TileDeclaration tile = TileDeclaration.of(old.operand(0));
        Value stage = tile == null ? Constant.of(0) : stages.offset(tile, tile.paddedBytes());
        yield out.apply(Op.ADD, operands[0], out.convert(Type.I64, stage));
      }
      case MATRIX_TEAM -> Constant.of(1);
      case MATRIX_PART -> operands[2];
      default ->
          old.op().kind() == Op.Kind.TILE ? Constant.of(0) : super.instruction(old, operands);
    };
  }
}
