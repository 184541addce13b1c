package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A tile in shared memory, as its {@link Op#SHARED_TILE} gives it.
 *
 * @param paddedBytes its size in the plain layout
 * @param stages how many copies of it the threads fill in turn
 */
record TileDeclaration(int number, int rows, int columns, int paddedBytes, int stages) {
  /** Null if the value is a choice among tiles. */
  static @Nullable TileDeclaration of(Value value) {
    Instruction i = Instruction.match(value, Op.SHARED_TILE);
    return i == null
        ? null
        : new TileDeclaration(
            i.constantOperand(0),
            i.constantOperand(1),
            i.constantOperand(2),
            i.constantOperand(3),
            i.constantOperand(4));
  }

  /** Whether the kernel never chooses among tiles while it runs. */
  static boolean areAllKnown(Kernel kernel) {
    return Regions.instructions(kernel.body(), Op.TILE_OFFSET).stream()
        .allMatch(use -> of(use.operand(0)) != null);
  }

  TileDeclaration inStages(int count) {
    return new TileDeclaration(number, rows, columns, paddedBytes, count);
  }

  Value emit(Builder out) {
    return out.emit(
        Op.SHARED_TILE,
        Type.I64,
        IntStream.of(number, rows, columns, paddedBytes, stages)
            .mapToObj(Constant::of)
            .toArray(Value[]::new));
  }

  /** Whether the node asks where its elements are. */
  boolean isUsedBy(Node node) {
    return node instanceof Instruction i && i.op() == Op.TILE_OFFSET && equals(of(i.operand(0)));
  }

  long usesIn(List<Node> region) {
    return Regions.instructions(region, Op.TILE_OFFSET).stream().filter(this::isUsedBy).count();
  }

  /** Of all its stages in the plain layout. */
  int plainBytes() {
    return paddedBytes * stages;
  }

  static List<TileDeclaration> in(Kernel kernel) {
    return Regions.instructions(kernel.body(), Op.SHARED_TILE).stream()
        .map(i -> Objects.requireNonNull(of(i)))
        .distinct()
        .toList();
  }

  /** The shared memory before the first tile. */
  static int arrayBytes(Kernel kernel) {
    return kernel.sharedBytes() - in(kernel).stream().mapToInt(TileDeclaration::plainBytes).sum();
  }
}
