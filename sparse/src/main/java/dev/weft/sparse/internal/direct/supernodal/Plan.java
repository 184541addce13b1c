package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Products.TILE;

import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.pattern.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The launches of a factorization and their tasks, made on the host.
 *
 * <p>A level eliminates the first panels of all its supernodes, then the second ones, and so on.
 * After its q-th panel a supernode updates as many of the next ones as the largest power of two in
 * q, with as many of the last ones. Most of that work is thus in deep products. The level's updates
 * of its borders then go through scratch memory, a part at a time.
 */
final class Plan {
  /** The kernels: {@link Panels}, and the two each of {@link Products} and {@link Scatter}. */
  enum Kind {
    PANELS,
    INNER_PRODUCTS,
    BORDER_PRODUCTS,
    SCATTER,
    PARTS
  }

  /**
   * @param from the first task
   * @param base how far scratch memory lies into the sequence of all updates
   */
  record Launch(Kind kind, int from, int to, long base) {}

  /** Rows of ints, of which some have been given to launches. */
  static final class Table {
    private int[] cells = new int[16];
    private int length;
    private int rows;
    private int launched;

    private void add(int... row) {
      if (length + row.length > cells.length)
        cells = Arrays.copyOf(cells, Limits.checkEntries(2L * cells.length));
      System.arraycopy(row, 0, cells, length, row.length);
      length += row.length;
      rows++;
    }

    int[] toArray() {
      return Arrays.copyOf(cells, length);
    }
  }

  /** Up to these, an update is cheaper to compute as it is added. */
  private static final int NARROW = 8;

  private static final int FEW_PRODUCTS = 16_384;

  /** A team takes its uses one by one, so on a GPU a row with more is cut into parts. */
  static final int MANY_USES = 128;

  final List<Launch> launches = new ArrayList<>();
  final Table panels = new Table();
  final Table tiles = new Table();
  final Table scatters = new Table();
  final Table parts = new Table();

  /** Where each supernode's update starts in the sequence of all, or -1 if it is not stored. */
  final long[] updateStarts;

  /** The most scratch memory that is in use at once. */
  long scratch;

  private final Supernodes shape;
  private final HostPattern borders;
  private final long room;
  private final boolean cutsRows;

  /** For each pivot, the end of its uses so far, and of those that have been scattered. */
  private final int[] usesEnd;

  private final int[] usesDone;
  private final int[] touched;
  private int touchedCount;
  private long base;
  private long stored;

  /**
   * @param useStarts where the places of each pivot in all borders start, if listed by pivot
   * @param room the scratch memory to keep to, unless one row of tiles needs more
   */
  Plan(Supernodes shape, HostPattern borders, int[] useStarts, long room, boolean cutsRows) {
    this.cutsRows = cutsRows;
    this.shape = shape;
    this.borders = borders;
    this.room = room;
    updateStarts = new long[shape.count()];
    usesEnd = useStarts.clone();
    usesDone = useStarts.clone();
    touched = HostIndices.filled(useStarts.length, -1);
    for (int level = 0; level < shape.levels(); level++) {
      int from = shape.levelStarts[level];
      int to = shape.levelStarts[level + 1];
      eliminate(from, to);
      for (int s = from; s < to; s++) updateBorder(s);
      scatter();
    }
  }

  static boolean isTiled(Supernodes shape, int s) {
    long products = (long) shape.width(s) * shape.border(s) * shape.border(s);
    return shape.width(s) > Supernodes.PANEL
        || (shape.width(s) > NARROW && products > FEW_PRODUCTS);
  }

  /** Where the part of an update's row from the diagonal on starts, in a packed upper triangle. */
  static long packed(int row, int size) {
    return (row * (2L * size - row + 1)) >> 1;
  }

  private void eliminate(int from, int to) {
    for (int done = 1; ; done++) {
      for (int s = from; s < to; s++) {
        if (cut(s, done - 1) < shape.width(s)) eliminatePanel(s, done);
      }
      launch(Kind.PANELS, panels);
      if (!launch(Kind.INNER_PRODUCTS, tiles)) return;
    }
  }

  private void eliminatePanel(int s, int done) {
    int end = cut(s, done);
    int left = end;
    do {
      panels.add(s, cut(s, done - 1), end, left);
      left += Panels.COLUMNS;
    } while (left < shape.length(s));
    int reach = Integer.lowestOneBit(done);
    int last = cut(s, done + reach);
    for (int top = end & -Layout.ALIGNMENT; end < last && top < last; top += TILE)
      addTiles(s, cut(s, done - reach), end, last, top);
  }

  /** The pivots in so many of a supernode's panels. */
  private int cut(int s, int panelCount) {
    int panel = Math.min(shape.firstPanels[s] + panelCount, shape.firstPanels[s + 1]);
    return shape.panelStarts[panel] - shape.firsts[s];
  }

  private void addTiles(int s, int from, int to, int last, int top) {
    for (int left = top; left < shape.length(s); left += TILE)
      tiles.add(s, from, to, last, top, left);
  }

  private void updateBorder(int s) {
    int width = shape.width(s);
    int border = shape.border(s);
    if (border == 0 || !isTiled(shape, s)) {
      updateStarts[s] = -1;
      use(s, 0, border);
      return;
    }
    updateStarts[s] = stored;
    for (int top = width & -Layout.ALIGNMENT; top < shape.length(s); top += TILE) {
      int to = Math.min(top + TILE - width, border);
      long end = updateStarts[s] + packed(to, border);
      if (end - base > room) scatter();
      addTiles(s, 0, width, shape.length(s), top);
      use(s, Math.max(top - width, 0), to);
      stored = end;
    }
  }

  private void use(int s, int from, int to) {
    for (int row = from; row < to; row++) {
      int pivot = borders.indices[borders.starts[s] + row];
      if (usesEnd[pivot]++ == usesDone[pivot]) touched[touchedCount++] = pivot;
    }
  }

  private void scatter() {
    long end = stored - base;
    for (int k = 0; k < touchedCount; k++) {
      int pivot = touched[k];
      end += addScatter(pivot, end, room / 4 - (end - (stored - base)));
      usesDone[pivot] = usesEnd[pivot];
    }
    launch(Kind.BORDER_PRODUCTS, tiles);
    launch(Kind.SCATTER, scatters);
    launch(Kind.PARTS, parts);
    scratch = Math.max(scratch, end);
    base = stored;
    touchedCount = 0;
  }

  /** Gives the scratch memory that its parts take, from {@code at} on. */
  private long addScatter(int pivot, long at, long free) {
    int from = usesDone[pivot];
    long uses = (long) usesEnd[pivot] - from;
    int length = shape.length(shape.supernodeOf[pivot]);
    int count =
        (int) Math.min(Math.min(uses / 16, (long) (4 * Math.sqrt((double) uses))), free / length);
    if (!cutsRows || uses <= MANY_USES || count < 2) {
      scatters.add(pivot, from, usesEnd[pivot], -1);
      return 0;
    }
    for (int k = 0; k < count; k++) {
      int place = Math.toIntExact(at + (long) k * length);
      scatters.add(
          pivot, from + (int) (uses * k / count), from + (int) (uses * (k + 1) / count), place);
    }
    parts.add(pivot, Math.toIntExact(at), count);
    return (long) count * length;
  }

  private boolean launch(Kind kind, Table table) {
    if (table.launched == table.rows) return false;
    launches.add(new Launch(kind, table.launched, table.rows, base));
    table.launched = table.rows;
    return true;
  }
}
