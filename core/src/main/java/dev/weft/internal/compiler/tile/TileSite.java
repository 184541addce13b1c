package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.passes.Effects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One operation on tiles, with the block that is its plain form.
 *
 * @param repeats whether a block of threads can come to it more than once
 */
record TileSite(Node.Block block, Instruction operation, boolean repeats) {
  static List<TileSite> in(Kernel kernel) {
    List<TileSite> sites = new ArrayList<>();
    collect(kernel.body(), false, new HashSet<>(), sites);
    return sites;
  }

  /** What follows a loop often stands inside it, in the branch that leaves it. */
  private static void collect(
      List<Node> region, boolean repeats, Set<Label> repeating, List<TileSite> sites) {
    for (Node node : region) {
      switch (node) {
        case Node.Block block -> {
          Instruction operation = block.tileOperation();
          if (operation != null && operation.op() != Op.TILE_COPY)
            sites.add(new TileSite(block, operation, repeats));
          if (repeats) repeating.add(block.label());
          collect(block.body(), repeats, repeating, sites);
        }
        case Node.Loop loop -> {
          repeating.add(loop.label());
          collect(loop.body(), true, repeating, sites);
        }
        case Node.If branch ->
            collect(
                branch.body(),
                !Collections.disjoint(repeating, Convergence.exits(branch)),
                repeating,
                sites);
        default -> {}
      }
    }
  }

  /** Tells it from the kernel's other sites. */
  Label label() {
    return block.label();
  }

  boolean isSame(TileSite other) {
    return label().equals(other.label());
  }

  boolean isAt(Node node) {
    return node instanceof Node.Block other && other.label().equals(label());
  }

  /** Whether it fills a shared tile from a matrix. */
  boolean isLoad() {
    return is(Op.TILE_LOAD) || is(Op.TILE_GATHER);
  }

  /** Whether a thread can end in a block. */
  static boolean canFail(Node.Block block) {
    return Regions.any(block.body(), Node.Return.class::isInstance);
  }

  /** The map in which each thread does its part of a load. */
  Node.Block fetch() {
    List<TileSite> inner = new ArrayList<>();
    collect(block.body(), repeats, new HashSet<>(), inner);
    return inner.getFirst().block();
  }

  boolean is(Op op) {
    return operation.op() == op;
  }

  boolean isProduct() {
    return operation.op().multipliesTiles();
  }

  /** The tiles in shared memory that a product reads. */
  List<TileDeclaration> factors() {
    return is(Op.TILE_PRODUCT) ? List.of(tile(0), tile(2)) : List.of(tile(2));
  }

  /** The buffer that a product adds to, or null if that is chosen while the kernel runs. */
  @Nullable Buffer sums() {
    List<Instruction> products = Regions.instructions(block.body(), Op.MATRIX_PRODUCT);
    return products.size() == 1 ? products.getFirst().access().buffer() : null;
  }

  /** Likewise the buffer of a left factor that is held in registers. */
  @Nullable Buffer held() {
    List<Buffer> loaded =
        Regions.instructions(block.body(), Op.LOAD).stream()
            .map(load -> load.access().buffer())
            .distinct()
            .toList();
    return loaded.size() == 1 ? loaded.getFirst() : null;
  }

  /** The one buffer of a kind that the plain form uses, or null if there is not just one. */
  @Nullable Buffer only(Buffer.Space space) {
    List<Buffer> buffers = Effects.of(block.body()).in(space);
    return buffers.size() == 1 ? buffers.getFirst() : null;
  }

  TileDeclaration tile(int operand) {
    return Objects.requireNonNull(TileDeclaration.of(operation.operand(operand)));
  }

  boolean flag(int operand) {
    return operation.constantOperand(operand) != 0;
  }
}
