package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The loads of a loop that its threads can make some rounds early. What decides such a load must
 * not depend on the rounds' work, and each round must use only the tile that it loaded itself.
 */
final class LoopLoads {
  final Node.Loop loop;
  final List<TileSite> loads = new ArrayList<>();

  private final Convergence convergence;

  /** The nodes from which no way leads to another round. */
  private final Set<Node> beyond = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The values of a round that are not known before it runs. */
  private final Set<Value> unknown = new HashSet<>();

  private LoopLoads(Node.Loop loop, Convergence convergence) {
    this.loop = loop;
    this.convergence = convergence;
    leadsBack(loop.body(), new HashSet<>(Set.of(loop.label())));
    Regions.forEach(List.of(loop), this::findUnknown);
  }

  /** Those loops of a kernel that have some. */
  static List<LoopLoads> in(Kernel kernel, Convergence convergence, Predicate<TileSite> wanted) {
    List<TileSite> sites = TileSite.in(kernel);
    List<TileSite> loads =
        sites.stream()
            .filter(site -> site.isLoad() && site.repeats() && wanted.test(site))
            .toList();
    List<LoopLoads> found = new ArrayList<>();
    if (loads.isEmpty() || !TileDeclaration.areAllKnown(kernel)) return found;
    Regions.forEach(
        kernel.body(),
        node -> {
          if (!(node instanceof Node.Loop loop)) return;
          List<TileSite> own = loads.stream().filter(load -> isIn(loop.body(), load)).toList();
          if (own.isEmpty()) return;
          LoopLoads early = new LoopLoads(loop, convergence);
          own.stream().filter(load -> early.suits(load, kernel)).forEach(early.loads::add);
          if (!early.loads.isEmpty()) found.add(early);
        });
    return found;
  }

  List<TileDeclaration> tiles() {
    return loads.stream().map(load -> load.tile(0)).toList();
  }

  boolean isBeyond(Node node) {
    return beyond.contains(node);
  }

  boolean isKnownEarly(Value value) {
    return !unknown.contains(value);
  }

  /** Whether each round starts just one product, whichever way it goes. */
  boolean isChainOfProducts() {
    List<Node> round = loop.body().stream().filter(node -> !isBeyond(node)).toList();
    Predicate<Node> isProduct = node -> node instanceof Instruction i && i.op().multipliesTiles();
    List<Node> products =
        round.stream().filter(node -> Regions.any(node.body(), isProduct)).toList();
    return products.size() == 1
        && isProduct.test(products.getFirst().body().getFirst())
        && round.subList(0, round.size() - 1).stream()
            .noneMatch(node -> Convergence.exits(node).contains(loop.label()));
  }

  /** Whether a load is in a region, and not in a loop inside it. */
  private static boolean isIn(List<Node> region, TileSite load) {
    return region.stream()
        .anyMatch(
            node -> load.isAt(node) || (!(node instanceof Node.Loop) && isIn(node.body(), load)));
  }

  private boolean leadsBack(List<Node> region, Set<Label> back) {
    boolean leads = false;
    for (Node node : region.reversed()) {
      if (leads && node instanceof Node.Block block) back.add(block.label());
      if (node instanceof Node.Jump || node instanceof Node.Loop)
        leads |= !Collections.disjoint(Convergence.exits(node), back);
      else leads |= leadsBack(node.body(), back);
      if (!leads) beyond.add(node);
    }
    return leads;
  }

  private void findUnknown(Node node) {
    if (node instanceof Node.Block block && convergence.isSolitary(block))
      Regions.forEach(List.of(node), inner -> unknown.addAll(inner.definitions()));
    boolean follows =
        node instanceof Instruction i
            && (i.op().isPure() || i.op().kind() == Op.Kind.POSITION)
            && i.operands().stream().noneMatch(unknown::contains);
    for (Value value : node.definitions()) {
      if (!follows && !convergence.isUniform(value)) unknown.add(value);
    }
  }

  private boolean suits(TileSite load, Kernel kernel) {
    TileDeclaration tile = load.tile(0);
    List<Node> fetch = load.fetch().body();
    Set<Value> own = new HashSet<>();
    Regions.forEach(fetch, node -> own.addAll(node.definitions()));
    boolean writes = Effects.of(loop.body()).written().stream().anyMatch(Buffer::isGlobal);
    return !isBeyond(load.block())
        && !Regions.any(
            fetch,
            node ->
                !canRunEarly(node)
                    || (writes && node instanceof Node.Fault)
                    || node.operands().stream().anyMatch(v -> !own.contains(v) && !isKnownEarly(v)))
        && tile.usesIn(kernel.body()) == tile.usesIn(loop.body())
        && !usesUnloaded(loop.body(), load, new HashSet<>());
  }

  private boolean canRunEarly(Node node) {
    if (!(node instanceof Instruction i) || i.op() == Op.TILE_MAP || i.op() == Op.TILE_COPY)
      return true;
    if (!i.accessesMemory()) return !i.hasEffect();
    return i.op() == Op.STORE
        ? i.access().buffer().space() == Buffer.Space.SHARED
        : !i.hasEffect() && convergence.isConstant(i.access().buffer());
  }

  /**
   * Whether a way through a region can come to a use of the tile without passing its load.
   *
   * @param skipped the labels that such ways jump to
   */
  private static boolean usesUnloaded(List<Node> region, TileSite load, Set<Label> skipped) {
    for (Node node : region) {
      if (load.isAt(node)) return false;
      if (load.tile(0).isUsedBy(node) || usesUnloaded(node.body(), load, skipped)) return true;
      if (node instanceof Node.Jump jump) skipped.add(jump.target());
      if (node instanceof Node.Block block && !skipped.contains(block.label())) return false;
    }
    return false;
  }
}
