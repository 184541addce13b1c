package dev.weft.gnn.internal.products;

import static dev.weft.gnn.internal.pattern.Segments.ROUND;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.gnn.Aggregation;
import dev.weft.gnn.internal.pattern.Segments;
import dev.weft.gnn.internal.pattern.Segments.LongRow;
import dev.weft.gnn.internal.pattern.Segments.Segment;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.internal.tuning.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * Sparse times dense. A group of lanes takes one segment and one panel of the dense columns, with
 * 16 bytes of each dense row for a lane. The grid finishes a panel before it starts the next, so
 * the part of the dense side that is being gathered stays in the cache.
 */
@Unchecked
final class Spmm<T> {
  static final int LANES = 32;
  static final int LANE_BYTES = 16;
  private static final int BLOCK_SIZE = Tuning.SPMM.blockSize();

  /** One cache line of each dense row. Both narrower and wider panels are slower. */
  private static final int PANEL_BYTES = 128;

  private final Aggregation aggregation;
  private final Pass pass;
  private final DType<T> wide;
  private final DeviceArray<Segment> segments;
  private final I32Array columns;
  private final @Nullable DeviceArray<T> weights;
  private final Dense<T> x;
  private final Dense<T> y;
  private final @Nullable I32Array winners;
  private final int pieces;
  private final DeviceArray<T> pieceValues;
  private final I32Array pieceWinners;
  private final Const<Integer> neighbours;
  private final int runsInRow;

  private Spmm(
      Segments plan,
      I32Array columns,
      @Nullable DeviceArray<T> weights,
      Aggregation aggregation,
      Dense<T> x,
      Dense<T> y,
      @Nullable I32Array winners,
      Pass pass) {
    this.aggregation = aggregation;
    this.pass = pass;
    this.columns = columns;
    this.weights = weights;
    this.x = x;
    this.y = y;
    this.winners = winners;
    Device device = columns.device();
    wide = Numbers.wide(x.elements().type());
    segments = plan.all();
    pieces = plan.pieces();
    long partials = (long) x.batch() * pieces * x.width();
    pieceValues = DeviceArray.uninitialized(device, wide, partials);
    pieceWinners =
        Accumulators.picksOne(aggregation) ? I32Array.uninitialized(device, partials) : columns;
    neighbours = Const.of(Tuning.hasVectors(device) ? vectorsInRow(x) : x.neighbours(LANE_BYTES));
    runsInRow = x.width() / neighbours.get();
  }

  /**
   * Sets y, and for a minimum or maximum the winning entries if there is an array for them.
   *
   * @param weights a value for each entry, or null for ones
   */
  static <T> void run(
      SharedPattern pattern,
      @Nullable DeviceArray<T> weights,
      Aggregation aggregation,
      Dense<T> x,
      Dense<T> y,
      @Nullable I32Array winners,
      Pass pass) {
    if (y.elements().length() == 0) return;
    Segments plan = pattern.segments();
    I32Array columns = pattern.csr.indices();
    try (var _ = Scope.open()) {
      Spmm<T> product = new Spmm<>(plan, columns, weights, aggregation, x, y, winners, pass);
      if (Tuning.SPMM.cooperates(columns.device())) product.launchGroups();
      else product.launchThreads();
      if (plan.pieces() > 0) product.joinPieces(plan.longRows(), plan.longest());
    }
  }

  /** The vectors of columns that an index takes at once, which leave no lane idle. */
  private static int vectorsInRow(Dense<?> x) {
    int most = x.neighbours(LANE_BYTES);
    while (most > 1 && x.width() % (most * Tuning.VECTOR) != 0) most /= 2;
    return most;
  }

  /** The power of two that covers this many runs, up to a limit. */
  private static int lanesFor(int runs, int most) {
    return runs >= most ? most : Integer.highestOneBit(Math.max(2 * runs - 1, 1));
  }

  private void launchGroups() {
    int runBytes = neighbours.get() * x.elements().type().bytes();
    Const<Integer> group = Const.of(lanesFor(runsInRow, Math.min(PANEL_BYTES / runBytes, LANES)));
    int count = (int) segments.length();
    int blocksInPanel = Math.ceilDiv(count, BLOCK_SIZE / group.get());
    int panels = Math.ceilDiv(runsInRow, group.get());
    long allPanels = (long) panels * x.batch();
    // A grid has fewer than 2^32 threads.
    long panelsAtOnce = Math.max(Integer.MAX_VALUE / ((long) blocksInPanel * BLOCK_SIZE), 1);
    for (long done = 0; done < allPanels; done += panelsAtOnce) {
      int firstMatrix = (int) (done / panels);
      int firstPanel = (int) (done % panels);
      Grid grid = Grid.of(Math.min(panelsAtOnce, allPanels - done) * blocksInPanel, BLOCK_SIZE);
      columns
          .device()
          .launch(
              grid,
              t -> {
                int panel = firstPanel + t.block() / blocksInPanel;
                int groups = t.blockSize() / group.get();
                int index = t.block() % blocksInPanel * groups + t.indexInBlock() / group.get();
                gather(t, group.get(), index, count, firstMatrix + panel / panels, panel % panels);
              });
    }
  }

  private void gather(KernelThread t, int group, int index, int count, int matrix, int panel) {
    Lanes lanes = t.lanes(LANES);
    int width = neighbours.get();
    int rank = lanes.rank() & (group - 1);
    int leader = lanes.rank() - rank;
    Segment segment = segments.load(Math.min(index, count - 1));
    int length = segment.end() - segment.start();
    // Spare lanes and groups repeat their neighbours' loads, and store nothing.
    int run = Math.min(panel * group + rank, runsInRow - 1);
    long firstRun = (long) matrix * x.rows() * runsInRow + run;
    Accumulators<T> totals = new Accumulators<>(wide, aggregation, width);

    // The group's lanes load a round's entries between them, one round ahead of their use.
    int held = Math.max(ROUND / group, 1);
    int[] heldColumns = new int[held];
    DeviceArray<T> heldWeights = Kernels.local(wide, held);
    loadEntries(segment, rank % ROUND, group, heldColumns, heldWeights);
    int longest = lanes.max(length);
    for (int done = 0; done < longest; done += ROUND) {
      DeviceArray<T> elements = Kernels.local(wide, ROUND * width);
      DeviceArray<T> factors = Kernels.local(wide, ROUND);
      for (int k = 0; k < ROUND; k++) {
        Kernels.unroll();
        int column = heldColumns[k / group];
        T factor = heldWeights.load(k / group);
        if (group > 1) column = lanes.shuffle(column, leader + k % group);
        if (group > 1 && weights != null) factor = lanes.shuffle(wide, factor, leader + k % group);
        factors.store(k, weights == null ? wide.one() : factor);
        for (int j = 0; j < width; j++) {
          Kernels.unroll();
          elements.store(k * width + j, wide.zero());
        }
        if (k < length - done) {
          for (int j = 0; j < width; j++) {
            Kernels.unroll();
            elements.store(k * width + j, x.load(firstRun + (long) column * runsInRow, width, j));
          }
        }
      }
      loadEntries(segment, done + ROUND + rank % ROUND, group, heldColumns, heldWeights);
      for (int k = 0; k < ROUND; k++) {
        Kernels.unroll();
        int entry = segment.start() + done + k;
        for (int j = 0; j < width; j++) {
          Kernels.unroll();
          totals.add(j, factors.load(k), elements.load(k * width + j), entry, k < length - done);
        }
      }
    }
    if (index < count && panel * group + rank < runsInRow)
      store(totals, segment, matrix, run, false);
  }

  private void loadEntries(
      Segment segment, int first, int step, int[] heldColumns, DeviceArray<T> heldWeights) {
    for (int h = 0; h < heldColumns.length; h++) {
      Kernels.unroll();
      int entry = segment.start() + first + h * step;
      boolean real = entry < segment.end();
      heldColumns[h] = real ? columns.get(entry) : 0;
      heldWeights.store(h, weights != null && real ? weights.load(entry) : wide.zero());
    }
  }

  /**
   * Without hardware lanes, an index takes a segment and a few columns. These lie apart, so that
   * neighbouring indices have neighbouring columns, which the CPU loads as vectors.
   */
  private void launchThreads() {
    Device device = columns.device();
    if (runsInRow == 1)
      device.forEach(x.batch(), segments.length(), (matrix, index) -> walk(matrix, index, 0, 1));
    else
      device.forEach(
          x.batch(),
          segments.length(),
          runsInRow,
          (matrix, index, run) -> walk(matrix, index, run, runsInRow));
  }

  private void walk(int matrix, int index, int run, int runs) {
    Segment segment = segments.load(index);
    int width = neighbours.get();
    Accumulators<T> totals = new Accumulators<>(wide, aggregation, width);
    for (int entry = segment.start(); entry < segment.end(); entry++) {
      long source = ((long) matrix * x.rows() + columns.get(entry)) * runs * width + run;
      T factor = weights == null ? wide.one() : weights.load(entry);
      for (int j = 0; j < width; j++) {
        Kernels.unroll();
        totals.add(j, factor, x.load(source + (long) j * runs, 1, 0), entry, true);
      }
    }
    store(totals, segment, matrix, run, true);
  }

  private void store(Accumulators<T> totals, Segment segment, int matrix, int run, boolean apart) {
    if (segment.piece() < 0) {
      long row = (long) matrix * y.rows() + segment.row();
      for (int j = 0; j < neighbours.get(); j++) {
        Kernels.unroll();
        T result = result(totals, j, segment, matrix, place(0, run, j, apart));
        storeResult(result, totals.winner(j), place(row, run, j, apart));
      }
      return;
    }
    for (int j = 0; j < neighbours.get(); j++) {
      Kernels.unroll();
      long at = place((long) matrix * pieces + segment.piece(), run, j, apart);
      pieceValues
          .withKnownAlignment()
          .store(
              at,
              addsFloats()
                  ? result(totals, j, segment, matrix, place(0, run, j, apart))
                  : totals.partial(j));
      if (Accumulators.picksOne(aggregation))
        pieceWinners.withKnownAlignment().store(at, totals.winner(j));
    }
  }

  private long place(long row, int run, int j, boolean apart) {
    int width = neighbours.get();
    return apart ? (row * width + j) * runsInRow + run : (row * runsInRow + run) * width + j;
  }

  private boolean addsFloats() {
    return !Accumulators.picksOne(aggregation) && !Numbers.isExact(wide);
  }

  /** A mean or a gradient that is not finite may be so only by the way that it was added up. */
  private T result(Accumulators<T> totals, int j, Segment segment, int matrix, long column) {
    int entries = segment.end() - segment.start();
    T result = totals.result(j, entries);
    boolean isMean = aggregation == Aggregation.MEAN;
    if (!addsFloats() || (!isMean && pass == Pass.FORWARD) || wide.isFinite(result)) return result;
    T sum = wide.zero();
    for (int entry = segment.start(); entry < segment.end(); entry++) {
      Kernels.unroll(1);
      T factor = weights == null ? wide.one() : weights.load(entry);
      T element =
          x.load(((long) matrix * x.rows() + columns.get(entry)) * x.width() + column, 1, 0);
      if (pass == Pass.BACKWARD && (wide.isZero(factor) || wide.isZero(element))) continue;
      sum =
          wide.multiplyAdd(factor, isMean ? Numbers.divide(wide, element, entries) : element, sum);
    }
    return sum;
  }

  private void storeResult(T result, int winner, long index) {
    y.elements().withKnownAlignment().store(index, result);
    if (winners != null) winners.withKnownAlignment().store(index, winner);
  }

  /** The pieces are taken in order, so results repeat exactly. */
  private void joinPieces(DeviceArray<LongRow> longRows, int longest) {
    columns
        .device()
        .forEach(
            x.batch(),
            longRows.length(),
            x.width(),
            (matrix, index, column) -> {
              LongRow row = longRows.load(index);
              long first = (long) matrix * pieces * x.width() + column;
              long at = ((long) matrix * y.rows() + row.row()) * x.width() + column;
              if (addsFloats())
                storeResult(addPieces(row, first, longest), Accumulators.NO_WINNER, at);
              else mergePieces(row, first, at);
            });
  }

  /** A row can have millions of pieces, so it takes doubles. A mean's pieces are means too. */
  private T addPieces(LongRow row, long first, int longest) {
    double perEntry = 1.0 / row.entries();
    double re = 0;
    double im = 0;
    for (int piece = row.firstPiece(); piece < row.endPiece(); piece++) {
      Kernels.unroll(16);
      T value = pieceValues.load(first + (long) piece * x.width());
      int entries = Math.min(longest, row.entries() - (piece - row.firstPiece()) * longest);
      double share = aggregation == Aggregation.MEAN ? entries * perEntry : 1;
      re += share * wide.real(value);
      if (wide.isComplex()) im += share * wide.imaginary(value);
    }
    return wide.isComplex() ? wide.fromParts(re, im) : wide.fromDouble(re);
  }

  private void mergePieces(LongRow row, long first, long index) {
    Accumulators<T> totals = new Accumulators<>(wide, aggregation, 1);
    for (int piece = row.firstPiece(); piece < row.endPiece(); piece++) {
      Kernels.unroll(16);
      long at = first + (long) piece * x.width();
      int winner = Accumulators.picksOne(aggregation) ? pieceWinners.get(at) : 0;
      totals.merge(0, pieceValues.load(at), winner, winner != Accumulators.NO_WINNER);
    }
    storeResult(totals.result(0, row.entries()), totals.winner(0), index);
  }
}
