package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.MemoryStatistics;
import dev.weft.Owner;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.direct.Refinement;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.Transfers;
import dev.weft.sparse.internal.ordering.Goal;
import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shape of supernodal factors on a device, with the launches that factor and solve. */
public final class SupernodalPivots implements Pivots {
  /** The elements of scratch memory for updates: enough to fill a GPU, or a CPU's cache. */
  private static final long GPU_SCRATCH = 1 << 25;

  private static final long CPU_SCRATCH = 1 << 20;
  private static final long LEAST_SCRATCH = 1 << 16;

  private final int[] columns;
  private final double noise;
  private final long slots;
  private final long entries;
  private final long scratch;
  private final List<Plan.Launch> launches;
  private final List<Sweeps.Level> levels;
  private final Layout layout;
  private final Entries matrix;
  private final Panels panels;
  private final Products products;
  private final Scatter scatter;
  private final Sweeps sweeps;

  /**
   * @param graph the symmetric pattern without its diagonal
   * @param balance null for a definite matrix
   * @param noise the share of what it came from, up to which a pivot is bad
   * @throws IllegalArgumentException if the factor does not fit the device
   */
  public SupernodalPivots(
      SystemPattern structure,
      HostPattern graph,
      Supernodes shape,
      @Nullable Balance balance,
      DType<?> type,
      double noise,
      Owner owner) {
    Device device = owner.device();
    this.noise = noise;
    columns = shape.columns;
    int sides = balance != null && balance.columnOfRow != null ? 2 : 1;
    slots = sides * Layout.slots(shape, balance != null);
    entries = sides * shape.entries() - (sides - 1L) * columns.length;
    long most = Team.cooperates(device) ? GPU_SCRATCH : CPU_SCRATCH;
    long room = Math.clamp(slots / sides / 8, LEAST_SCRATCH, most);
    checkRoom(device, (slots + sides * (room + room / 4)) * type.bytes());

    HostPattern borders = shape.borders(graph);
    HostPattern uses = HostPattern.grouping(borders.indices, columns.length);
    int[] useOf = HostIndices.inverse(uses.indices);
    Plan plan = new Plan(shape, borders, uses.starts, room, Team.cooperates(device));
    scratch = plan.scratch;
    launches = plan.launches;
    List<Sweeps.Level> each =
        IntStream.range(0, shape.levels())
            .mapToObj(k -> Sweeps.Level.of(shape, borders, uses.starts, k))
            .toList();
    Subtrees subtrees = Team.cooperates(device) ? null : new Subtrees(shape, each);
    levels = subtrees == null ? each : subtrees.bands;

    layout = Layout.upload(shape, borders, balance != null, sides == 2, owner);
    matrix = Entries.upload(layout, structure, shape, borders, balance, owner);
    panels = new Panels(layout, owner.upload(plan.panels.toArray()));
    I64Array updateStarts = owner.add(I64Array.of(device, plan.updateStarts));
    products = new Products(layout, owner.upload(plan.tiles.toArray()), updateStarts);
    scatter = Scatter.upload(shape, borders, useOf, plan, products, owner);
    int[] owners = new int[useOf.length];
    for (int s = 0; s < shape.count(); s++)
      Arrays.fill(owners, borders.starts[s], borders.starts[s + 1], s);
    sweeps =
        new Sweeps(
            layout,
            owner.upload(uses.starts),
            owner.upload(useOf),
            owner.upload(owners),
            subtrees == null ? null : DevicePattern.upload(owner, subtrees.tasks()));
  }

  /** What the order should aim at on a device. */
  public static Goal goal(Device device) {
    return Team.cooperates(device) ? Goal.SHORTEST_CHAINS : Goal.SHORT_CHAINS;
  }

  /** A pivot this small beside what it came from is rounding noise. */
  public static double noise(DType<?> type) {
    return Numbers.isSingle(type) ? 0x1p-21 : 0x1p-46;
  }

  private static void checkRoom(Device device, long bytes) {
    MemoryStatistics memory = device.memory();
    long free = memory.freeBytes() + memory.reservedBytes() - memory.usedBytes();
    if (bytes > free)
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "The factor needs %,d bytes, but %s has %,d free. Use single precision, a device with more memory or an iterative method",
              bytes,
              device,
              free));
  }

  @Override
  public long slots() {
    return slots;
  }

  @Override
  public long entries() {
    return entries;
  }

  @Override
  public long maxSystems() {
    return Integer.MAX_VALUE;
  }

  @Override
  public boolean suitsGraph() {
    return true;
  }

  @Override
  public <T> void refactor(
      DeviceArray<T> values, DeviceArray<T> factors, I32Array flags, int stamp) {
    Device device = values.device();
    long systems = values.extent(0);
    DeviceArray<T> sides = layout.sides(factors);
    flags.fill(stamp);
    try (F64Array floors = F64Array.uninitialized(device, systems, columns.length);
        var updates = DeviceArray.uninitialized(device, values.type(), sides.extent(0), scratch)) {
      matrix.load(values, factors, noise, floors, flags);
      for (Plan.Launch launch : launches) {
        switch (launch.kind()) {
          case PANELS -> panels.run(launch, sides, floors, flags);
          case INNER_PRODUCTS -> products.run(launch, sides, null);
          case BORDER_PRODUCTS -> products.run(launch, sides, updates);
          case SCATTER -> scatter.run(launch, sides, updates);
          case PARTS -> scatter.addParts(launch, sides, updates);
        }
      }
    }
  }

  /** The factors of one row of values, or null if it meets a bad pivot. It waits for the device. */
  public <T> @Nullable DeviceArray<T> factor(DeviceArray<T> values, Owner owner) {
    Device device = values.device();
    DeviceArray<T> factors = owner.add(DeviceArray.uninitialized(device, values.type(), 1, slots));
    try (I32Array flags = I32Array.uninitialized(device, 1)) {
      refactor(values, factors, flags, 0);
      return flags.get(0) == 0 ? factors : null;
    }
  }

  @Override
  public Refinement.Solves substitution(boolean transposed) {
    return new Substitution(matrix, sweeps, levels, transposed);
  }

  @Override
  public <T> T determinantSign(DeviceArray<T> factors) {
    if (layout.unsymmetric().get()) return undoChoices(layout.side(factors, true).select(0, 0));
    return factors.type().fromDouble(negativePivots(factors) % 2 == 0 ? 1 : -1);
  }

  /** Both sides have a positive diagonal, so the sign is in how the rows were moved and turned. */
  private <T> T undoChoices(DeviceArray<T> lower) {
    HostValues places = Transfers.download(layout.vector(lower, 1));
    HostValues phases = Transfers.download(layout.vector(lower, 2));
    int[] rowOfPivot = HostIndices.inverse(matrix.rows().pivotOf().toArray());
    int[] panelStarts = layout.panelStarts().toArray();
    int[] rowOfColumn = new int[columns.length];
    Scalar sign = Scalar.of(1);
    for (int panel = 0; panel + 1 < panelStarts.length; panel++) {
      for (int k = panelStarts[panel]; k < panelStarts[panel + 1]; k++) {
        Choice<Scalar> choice = new Choice<>((int) places.get(k).re(), phases.get(k));
        rowOfColumn[columns[k]] = rowOfPivot[panelStarts[panel] + choice.own()];
        sign = sign.times(choice.sine().conjugate());
      }
    }
    return sign.sign().times(PivotOrder.isOdd(rowOfColumn) ? -1 : 1).as(lower.type());
  }

  /** Of one system's factors. It waits for the device, as does the next. */
  public <T> int negativePivots(DeviceArray<T> factors) {
    DeviceArray<T> reciprocals = layout.reciprocals(factors.select(0, 0));
    try (I32Array count = I32Array.uninitialized(factors.device(), 1)) {
      Input<Integer> negative =
          Input.of(reciprocals).map(DType.I32, value -> reciprocals.type().real(value) < 0 ? 1 : 0);
      Reduce.all(negative, Monoid.sum(DType.I32), count);
      return count.get(0);
    }
  }

  /** The matrix's column of the first bad pivot, or -1. */
  public int failedColumn(DeviceArray<?> factors) {
    HostValues reciprocals = Transfers.download(layout.reciprocals(factors.select(0, 0)));
    return IntStream.range(0, columns.length)
        .filter(k -> Double.isNaN(reciprocals.magnitude(k)))
        .map(k -> columns[k])
        .findFirst()
        .orElse(-1);
  }

  /** What the matrix's columns are multiplied by, if it is not definite. */
  public F64Array scales() {
    return matrix.columns().scales();
  }
}
