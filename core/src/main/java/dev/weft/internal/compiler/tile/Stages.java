package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Follows {@link Op#TILE_STAGE} for a lowering, which knows the tiles' sizes. */
final class Stages {
  private final Builder out;
  private final Map<TileDeclaration, Register> chosen = new HashMap<>();

  Stages(Builder out) {
    this.out = out;
  }

  void choose(Instruction choice, Value stage) {
    register(Objects.requireNonNull(TileDeclaration.of(choice.operand(0)))).set(stage);
  }

  /** How far the chosen stage lies from the first. */
  Value offset(TileDeclaration tile, int stageBytes) {
    return tile.stages() == 1
        ? Constant.of(0)
        : out.apply(Op.MUL, register(tile).get(), Constant.of(stageBytes));
  }

  private Register register(TileDeclaration tile) {
    return chosen.computeIfAbsent(tile, _ -> new Register(out, "stage", Type.I32));
  }
}
