package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.passes.Effects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lowering of a kernel's tiles for a device whose waves multiply in teams.
 *
 * <p>The factors of products are swizzled. Where bulk copies can load them, each gets a ring of
 * stages, which one more thread of the block, the producer, fills ahead of the kernel's own
 * threads. Few such blocks are launched, and each takes the grid's blocks in turn, so that the
 * producer can load for the next one while the last one is stored.
 */
public final class TeamPlan {
  final Kernel kernel;
  final Convergence convergence;
  final List<TileSite> sites;
  final Map<TileDeclaration, Operand> operands = new LinkedHashMap<>();

  /** The windows of the loads and stores that are bulk copies, by their blocks' labels. */
  final Map<Label, Window> windows = new HashMap<>();

  final Map<Label, Integer> mapNumbers = new HashMap<>();
  private final Effects effects;
  private final Set<Buffer> overlapping;
  private final Multiples multiples;
  private final List<TensorMap> maps = new ArrayList<>();
  private final Set<Multiples.Condition> conditions = new LinkedHashSet<>();
  private final Map<Label, TileSite> sitesByLabel = new HashMap<>();
  private @Nullable Residency residency;
  private BlockOrder order = new BlockOrder(null, null);

  private TeamPlan(
      Kernel kernel, Convergence convergence, List<TileSite> sites, Set<Buffer> overlapping) {
    this.kernel = kernel;
    this.convergence = convergence;
    this.sites = sites;
    this.overlapping = overlapping;
    sites.forEach(site -> sitesByLabel.put(site.label(), site));
    effects = Effects.of(kernel.body());
    multiples = new Multiples(kernel);
  }

  /**
   * Null if the kernel must take the plain lowering.
   *
   * @param overlapping the buffers that share memory with another, where one of them is written
   */
  public static @Nullable TeamPlan of(Kernel kernel, Machine machine, Set<Buffer> overlapping) {
    boolean hasTeams = machine.has(Feature.MATRIX_UNITS) && machine.has(Feature.MATRIX_TEAMS);
    Kernel assigned = hasTeams ? TeamAssignment.of(kernel) : null;
    TeamPlan plan = assigned == null ? null : plan(assigned, machine, overlapping);
    return plan == null || plan.operands.isEmpty() ? null : plan.withLoadsAhead(machine);
  }

  /** Has the threads make the loads early that no engine can, in as many stages as fit. */
  private TeamPlan withLoadsAhead(Machine machine) {
    List<LoopLoads> loops = LoopLoads.in(kernel, convergence, load -> !isBulkLoad(load));
    for (int stages = LoadsAhead.mostStages(machine); stages > 1 && !loops.isEmpty(); stages--) {
      Kernel staged = LoadsAhead.apply(kernel, convergence, loops, stages, machine, true);
      TeamPlan plan = plan(staged, machine, overlapping);
      if (plan != null && plan.residency().stages() >= stages) return plan;
    }
    return this;
  }

  private static @Nullable TeamPlan plan(Kernel kernel, Machine machine, Set<Buffer> overlapping) {
    List<TileSite> sites = TileSite.in(kernel);
    Convergence convergence = Convergence.of(kernel, overlapping);
    if (convergence == null) return null;
    // The other threads would multiply what one that faulted in a load has left there.
    if (sites.stream().anyMatch(site -> site.isLoad() && TileSite.canFail(site.fetch())))
      return null;
    TeamPlan plan = new TeamPlan(kernel, convergence, sites, overlapping);
    plan.layOutOperands(machine.has(Feature.BULK_COPIES));
    if (machine.has(Feature.BULK_COPIES)) plan.chooseBulkStores();
    if (plan.maps.size() > BulkCopies.MAX_MAPS)
      return plan(kernel, machine.without(Feature.BULK_COPIES), overlapping);
    if (plan.isPipelined()) plan.order = BlockOrder.of(plan, machine.has(Feature.CLUSTERS));
    plan.residency = Residency.of(plan, machine.sharedBytes());
    return plan.residency == null || (plan.threadsCanFail() && !plan.writesOnlyTiles())
        ? null
        : plan;
  }

  static @Nullable TeamLayout layoutOf(TileSite site, Kernel kernel) {
    int threads = kernel.form().blockSize();
    if (site.is(Op.TILE_STORE))
      return TeamLayout.of(
          site.operation().constantOperand(0), site.operation().constantOperand(1), threads);
    return TeamLayout.of(
        site.is(Op.TILE_HELD_PRODUCT)
            ? site.operation().constantOperand(0)
            : site.flag(1) ? site.tile(0).columns() : site.tile(0).rows(),
        site.flag(3) ? site.tile(2).rows() : site.tile(2).columns(),
        threads);
  }

  private Stream<TileSite> sites(Op op) {
    return sites.stream().filter(site -> site.is(op));
  }

  @Nullable TileSite siteOf(Node node) {
    return node instanceof Node.Block block ? sitesByLabel.get(block.label()) : null;
  }

  TileSite siteAt(Label label) {
    return Objects.requireNonNull(sitesByLabel.get(label));
  }

  boolean isBulkLoad(TileSite site) {
    return site.is(Op.TILE_LOAD) && windows.containsKey(site.label());
  }

  int teams() {
    return kernel.form().blockSize() / TeamLayout.THREADS;
  }

  /** Of a factor. */
  int stages(TileDeclaration tile) {
    return residency().stagesOf(Objects.requireNonNull(operands.get(tile)));
  }

  BlockOrder order() {
    return order;
  }

  Stream<TileSite> products() {
    return sites.stream().filter(TileSite::isProduct);
  }

  /**
   * The tiles that need memory. A held factor goes through one only in its product's plain form.
   */
  List<TileDeclaration> tiles() {
    List<TileDeclaration> tiles = new ArrayList<>(TileDeclaration.in(kernel));
    products()
        .forEach(
            product ->
                tiles.removeAll(TileDeclaration.in(kernel.withBody(product.block().body()))));
    return tiles;
  }

  private void layOutOperands(boolean bulk) {
    if (bulk && products().findAny().isEmpty()) {
      for (TileDeclaration tile : TileDeclaration.in(kernel)) {
        Operand pipelined = pipelined(tile);
        if (pipelined != null) operands.put(tile, pipelined);
      }
    }
    products()
        .flatMap(product -> product.factors().stream())
        .distinct()
        .forEach(
            tile -> {
              Operand pipelined = bulk ? pipelined(tile) : null;
              operands.put(tile, pipelined != null ? pipelined : operand(tile, false, List.of()));
            });
  }

  private Operand operand(TileDeclaration tile, boolean flipped, List<TileSite> loads) {
    int width = Operand.widthFor((flipped ? tile.rows() : tile.columns()) * Short.BYTES);
    // Each team's part of a right factor starts with a panel.
    for (TileSite product : products().toList()) {
      int part = Objects.requireNonNull(layoutOf(product, kernel)).partColumns();
      if (product.tile(2).equals(tile) && product.flag(3) == flipped)
        width = Math.min(width, Operand.widthFor(part * Short.BYTES));
    }
    return new Operand(tile, flipped, Short.BYTES, width, true, loads);
  }

  /** Null unless all of the tile's loads can be bulk copies, and agree on its layout. */
  private @Nullable Operand pipelined(TileDeclaration tile) {
    List<TileSite> loads = sites(Op.TILE_LOAD).filter(load -> load.tile(0).equals(tile)).toList();
    if (tile.stages() > 1 || sites(Op.TILE_GATHER).anyMatch(load -> load.tile(0).equals(tile)))
      return null;
    Set<Boolean> flips = new HashSet<>();
    List<Multiples.Condition> needed = new ArrayList<>();
    for (TileSite load : loads) {
      Window window = Window.of(load);
      List<Multiples.Condition> own =
          window == null ? null : window.conditions(multiples, load.operation().constantOperand(2));
      if (window == null
          || own == null
          || !isUniform(load)
          || !convergence.isConstant(window.buffer())) return null;
      needed.addAll(own);
      flips.add(load.flag(1) != window.byColumns());
    }
    if (flips.size() != 1 || (flips.contains(true) && isAddressedByThreads(tile, loads)))
      return null;
    int elementBytes = loads.getFirst().operation().constantOperand(2);
    Operand operand =
        products().findAny().isEmpty()
            ? Operand.padded(tile, elementBytes, loads)
            : operand(tile, flips.contains(true), loads);
    if (Math.max(operand.lines(), operand.width() / elementBytes) > TensorMap.MAX_BOX_SIDE
        || tile.columns() * elementBytes % Buffer.ALIGNMENT != 0
        || operand.flipped() != flips.contains(true)
        || kernel.form().blockSize() + TeamLayout.THREADS > Residency.MAX_THREADS) return null;
    conditions.addAll(needed);
    for (TileSite load : loads)
      copyInBulk(load, elementBytes, operand.width(), operand.lines(), operand.swizzled());
    return operand;
  }

  /** The plain forms know nothing of a flip. */
  private boolean isAddressedByThreads(TileDeclaration tile, List<TileSite> loads) {
    List<Instruction> uses = new ArrayList<>(Regions.instructions(kernel.body(), Op.TILE_OFFSET));
    Stream.concat(loads.stream(), products())
        .forEach(site -> uses.removeAll(Regions.instructions(site.block().body(), Op.TILE_OFFSET)));
    return uses.stream().anyMatch(use -> tile.equals(TileDeclaration.of(use.operand(0))));
  }

  /** A bulk store ends at some later time, so nothing else in the block may use its matrix. */
  private void chooseBulkStores() {
    if (Regions.has(kernel.body(), Op.FENCE) || !effects.ordered().isEmpty()) return;
    for (TileSite store : sites(Op.TILE_STORE).toList()) {
      Window window = Window.of(store);
      TeamLayout layout = layoutOf(store, kernel);
      if (window == null
          || layout == null
          || window.byColumns()
          || store.repeats()
          || !isUniform(store)) continue;
      if (!window.isDescribable()
          || store.only(Buffer.Space.LOCAL) == null
          || overlapping.contains(window.buffer())
          || accesses(kernel.body(), window.buffer())
              > accesses(store.block().body(), window.buffer())) continue;
      copyInBulk(
          store,
          storedBytes(store),
          Operand.widthFor(layout.partColumns() * storedBytes(store)),
          TeamLayout.WAVE_ROWS,
          true);
    }
  }

  static int storedBytes(TileSite store) {
    return store.flag(2) ? Short.BYTES : Float.BYTES;
  }

  private static long accesses(List<Node> region, Buffer buffer) {
    long[] count = {0};
    Regions.forEach(
        region,
        node ->
            count[0] +=
                node instanceof Instruction i && i.accessesMemory() && i.access().buffer() == buffer
                    ? 1
                    : 0);
    return count[0];
  }

  private boolean isUniform(TileSite site) {
    return site.operation().operands().stream().allMatch(convergence::isUniform);
  }

  private void copyInBulk(
      TileSite site, int elementBytes, int boxBytes, int boxLines, boolean swizzled) {
    Window window = Objects.requireNonNull(Window.of(site));
    TensorMap map = window.map(elementBytes, boxBytes, boxLines, swizzled, site.is(Op.TILE_STORE));
    if (!maps.contains(map)) maps.add(map);
    windows.put(site.label(), window);
    mapNumbers.put(site.label(), maps.indexOf(map));
  }

  /** Whether a thread can fault in a map or a store, after which it must write nothing more. */
  boolean threadsCanFail() {
    return sites.stream()
        .anyMatch(site -> convergence.isSolitary(site.block()) && TileSite.canFail(site.block()));
  }

  private boolean writesOnlyTiles() {
    return effects.written().stream()
        .filter(buffer -> buffer.space() == Buffer.Space.GLOBAL)
        .allMatch(
            buffer ->
                accesses(kernel.body(), buffer)
                    == sites(Op.TILE_STORE)
                        .mapToLong(store -> accesses(store.block().body(), buffer))
                        .sum());
  }

  /** Whether threads use a tile that the matrix units read or the engine fills. */
  boolean threadsTouchOperands() {
    return operands.values().stream()
        .anyMatch(operand -> isAddressedByThreads(operand.tile(), operand.loads()));
  }

  boolean hasBulkStores() {
    return sites(Op.TILE_STORE).anyMatch(store -> windows.containsKey(store.label()));
  }

  Residency residency() {
    return Objects.requireNonNull(residency);
  }

  /** Whether a block has a producer, and takes the grid's blocks in turn. */
  boolean isPipelined() {
    return operands.values().stream().anyMatch(Operand::isPipelined);
  }

  public BulkCopies copies() {
    return new BulkCopies(
        List.copyOf(maps),
        List.copyOf(conditions),
        isPipelined() ? residency().blocks() : 0,
        order.pair() == null ? 1 : 2);
  }

  public Kernel lower() {
    return TeamLowering.of(this);
  }
}
