package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.passes.Effects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A team's product runs on while its threads go ahead. This finds the latest points at which they
 * must wait for it: where they use its sums, or let go of its factors.
 *
 * <p>Where each round works on one product's result to get the factor of another, as attention
 * does, that other one is put off until the next round's first has started. It then runs while the
 * threads work.
 */
final class Overlap {
  private final TeamPlan plan;

  /** The sums that may still be under way where a wait is needed. */
  private final IdentityHashMap<Node, Set<Buffer>> waits = new IdentityHashMap<>();

  /** The product that each load leads straight to, if any. */
  private final Map<Label, TileSite> nextProducts = new HashMap<>();

  /** Those of them that free their last stage only once that product has started. */
  private final Set<Label> lateLoads = new LinkedHashSet<>();

  /** The clearing of sums that a product then overwrites, and those products. */
  private final Set<Node> fresh = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The products that may be under way at each label, and the loads since the last wait. */
  private final Map<Label, Set<Label>> atLabels = new HashMap<>();

  /** The barriers that follow a wait of the kernel's own, which is all that they need. */
  private final Set<Node> relaxed = new HashSet<>();

  /** The product that is put off, and the one that it then follows. Null if there are none. */
  private final @Nullable TileSite putOff;

  private final @Nullable TileSite leader;

  /** Stands for that product while it has not started. */
  private final Label due = new Label();

  /** The waits that it must start before, and those that leave it running. */
  private final Set<Node> flushes = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Set<Node> complete = Collections.newSetFromMap(new IdentityHashMap<>());

  private boolean grew = true;
  private boolean loadsTwice;

  Overlap(TeamPlan plan) {
    this.plan = plan;
    List<TileSite> products = plan.products().toList();
    boolean alternate =
        products.size() == 2
            && products.stream().allMatch(TileSite::repeats)
            && products.getFirst().is(Op.TILE_PRODUCT)
            && products.getLast().is(Op.TILE_HELD_PRODUCT)
            && Objects.equals(products.getFirst().sums(), products.getLast().held())
            && !Objects.equals(products.getFirst().sums(), products.getLast().sums())
            && !Regions.has(plan.kernel.body(), Op.PRODUCTS_AWAIT);
    leader = alternate ? products.getFirst() : null;
    putOff = alternate ? products.getLast() : null;
    pair(plan.kernel.body());
    Regions.forEach(plan.kernel.body(), node -> pair(node.body()));
    while (grew) {
      grew = false;
      follow(plan.kernel.body(), Set.of(), Set.of());
    }
  }

  /**
   * A wait for products.
   *
   * @param sums those that can be used after it
   * @param flushes whether the product that is put off may have yet to start
   * @param complete whether it is for that one too
   */
  record Wait(Set<Buffer> sums, boolean flushes, boolean complete) {}

  @Nullable Wait before(Node node) {
    Set<Buffer> sums = waits.get(node);
    if (sums == null) return null;
    return complete.contains(node)
        ? new Wait(sums, flushes.contains(node), true)
        : new Wait(Collections.singleton(Objects.requireNonNull(leader).sums()), false, false);
  }

  boolean isPutOff(TileSite product) {
    return putOff != null && putOff.isSame(product);
  }

  @Nullable TileSite putOff() {
    return putOff;
  }

  List<TileSite> lateLoadsOf(TileSite product) {
    return lateLoads.stream()
        .filter(load -> product.isSame(Objects.requireNonNull(nextProducts.get(load))))
        .map(plan::siteAt)
        .toList();
  }

  boolean freesLate(TileSite load) {
    return lateLoads.contains(load.label());
  }

  boolean isFresh(Node node) {
    return fresh.contains(node);
  }

  /**
   * Whether teams should take turns at the matrix units, so that one does its other work while the
   * next multiplies. A team that loaded a tile twice in a turn could wait for one that has none.
   */
  boolean suitsTurns() {
    return !loadsTwice
        && relaxed.isEmpty()
        && plan.teams() > 1
        && plan.products().allMatch(TileSite::repeats)
        && plan.products().anyMatch(product -> product.is(Op.TILE_HELD_PRODUCT));
  }

  /** Gives each product the loads and the clearing that lead straight to it. */
  private void pair(List<Node> region) {
    List<TileSite> loads = new ArrayList<>();
    Map<Buffer, Node> cleared = new HashMap<>();
    Node previous = null;
    for (Node node : region) {
      if (previous instanceof Instruction i && i.op() == Op.PRODUCTS_AWAIT) relaxed.add(node);
      previous = node;
      TileSite site = plan.siteOf(node);
      if (site != null && site.isProduct()) {
        loads.forEach(load -> nextProducts.put(load.label(), site));
        loads.clear();
        cleared.remove(site.held());
        Node clearing = cleared.remove(site.sums());
        if (clearing != null) fresh.addAll(List.of(clearing, node));
      } else if (site != null && plan.isBulkLoad(site)) {
        if (loads.stream().anyMatch(load -> load.tile(0).equals(site.tile(0)))) loads.clear();
        loads.add(site);
      } else if (node instanceof Instruction i && i.op() == Op.CLEAR) {
        cleared.put(i.access().buffer(), node);
      } else if (node instanceof Instruction i && !i.hasEffect()) {
        if (i.accessesMemory()) cleared.remove(i.access().buffer());
      } else {
        loads.clear();
        cleared.clear();
      }
    }
  }

  /**
   * Goes through a region with what may be under way at its start.
   *
   * @param joins the blocks with products around it, inside the innermost loop
   */
  private void follow(List<Node> region, Set<Label> atStart, Set<Label> joins) {
    Set<Label> running = new LinkedHashSet<>(atStart);
    for (Node node : region) {
      TileSite site = plan.siteOf(node);
      awaitIfNeeded(node, running, joins);
      if (plan.convergence.startsTail(node)) return;
      if (site != null && isPutOff(site)) {
        running.add(due);
      } else if (site != null && site.isProduct()) {
        if (putOff != null && running.remove(due)) running.add(putOff.label());
        running.add(site.label());
      } else if (site != null && plan.isBulkLoad(site)) {
        loadsTwice |=
            running.stream()
                .filter(label -> !label.equals(due))
                .map(plan::siteAt)
                .anyMatch(other -> other.is(Op.TILE_LOAD) && other.tile(0).equals(site.tile(0)));
        running.add(site.label());
      } else if (node instanceof Node.Jump jump) {
        arrive(jump.target(), running);
      } else if (node instanceof Node.Loop loop) {
        follow(loop.body(), arrive(loop.label(), running), Set.of());
      } else if (node instanceof Node.Block block && !plan.convergence.isSolitary(block)) {
        Set<Label> inner = new HashSet<>(joins);
        if (multiplies(block)) inner.add(block.label());
        follow(block.body(), running, inner);
        running.clear();
        running.addAll(arrive(block.label(), Set.of()));
      } else if (node instanceof Node.If branch) {
        follow(branch.body(), running, joins);
      }
    }
  }

  /** A chain of products into the same sums need not pause for its loads. */
  private boolean holdUp(List<TileSite> products, TileSite load, Set<Buffer> sums) {
    if (plan.stages(load.tile(0)) == 1) return true;
    if (products.stream().noneMatch(product -> product.factors().contains(load.tile(0))))
      return false;
    TileSite next = nextProducts.get(load.label());
    boolean chains = next != null && putOff == null && sums.contains(next.sums());
    if (chains) lateLoads.add(load.label());
    return !chains;
  }

  private void awaitIfNeeded(Node node, Set<Label> running, Set<Label> joins) {
    List<TileSite> products =
        plan.products()
            .filter(p -> running.contains(p.label()) || (isPutOff(p) && running.contains(due)))
            .toList();
    if (products.isEmpty() || !(waits.containsKey(node) || needsThem(node, products, joins)))
      return;
    Set<Buffer> sums = waits.computeIfAbsent(node, _ -> new LinkedHashSet<>());
    products.forEach(product -> sums.add(Objects.requireNonNull(product.sums())));
    if (running.contains(due)) flushes.add(node);
    if (putOff == null || running.contains(due) || uses(node, List.of(putOff))) complete.add(node);
    running.removeIf(
        label -> complete.contains(node) || !label.equals(Objects.requireNonNull(putOff).label()));
  }

  private static boolean multiplies(Node node) {
    return Regions.any(
        node.body(), inner -> inner instanceof Instruction i && i.op().multipliesTiles());
  }

  private Set<Label> arrive(Label label, Set<Label> running) {
    Set<Label> known = atLabels.computeIfAbsent(label, _ -> new LinkedHashSet<>());
    grew |= known.addAll(running);
    return known;
  }

  /**
   * The vendor's compiler moves sums where two branches join, so those that either may use must be
   * ready before they part.
   */
  private boolean needsThem(Node node, List<TileSite> products, Set<Label> joins) {
    return uses(node, products)
        || (node instanceof Node.If
            && !products.stream().allMatch(this::isPutOff)
            && !Collections.disjoint(joins, Convergence.exits(node)));
  }

  /** A whole team waits as one, so a wait cannot stand where threads go their own ways. */
  private boolean uses(Node node, List<TileSite> products) {
    if (plan.convergence.startsTail(node)) return true;
    if (node instanceof Instruction && (isFresh(node) || relaxed.contains(node))) return false;
    Set<Buffer> sums = new HashSet<>();
    products.forEach(product -> sums.add(product.sums()));
    TileSite site = plan.siteOf(node);
    if (site != null && site.isProduct())
      return ((isFresh(node) || isPutOff(site)) && sums.contains(site.sums()))
          || (site.is(Op.TILE_HELD_PRODUCT) && sums.contains(site.held()));
    if (site != null && plan.isBulkLoad(site)) return holdUp(products, site, sums);
    if (node instanceof Node.If || multiplies(node)) return false;
    List<Node> alone = List.of(node);
    return !Collections.disjoint(sums, Effects.of(alone).buffers())
        || Regions.has(alone, Op.BARRIER)
        || Regions.any(alone, Node.Fault.class::isInstance);
  }
}
