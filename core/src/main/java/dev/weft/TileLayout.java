package dev.weft;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.lang.Folded;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Transparent;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Which elements of a tile each thread of the block takes. A thread's are its slots. */
@Transparent
sealed interface TileLayout {
  /** The side of the squares that matrix units multiply. */
  int SIDE = 16;

  int slots();

  /** Whether this thread has an element in the slot. */
  boolean holds(int slot);

  int row(int slot);

  int column(int slot);

  /** Equal for two layouts of one shape if they are alike. */
  int signature();

  /** Runs of neighbours, dealt out in turn. A run is 16 bytes where the rows allow it. */
  @Transparent
  record Runs(int rows, int columns, int length) implements TileLayout {
    static Runs of(DType<?> type, int rows, int columns) {
      int length = Math.max(1, Buffer.ALIGNMENT / type.bytes());
      boolean fits = length * type.bytes() == Buffer.ALIGNMENT && columns % length == 0;
      return new Runs(rows, columns, fits ? length : 1);
    }

    @Override
    public int slots() {
      return (count() + Intrinsics.blockSize() - 1) / Intrinsics.blockSize() * length;
    }

    @Override
    public boolean holds(int slot) {
      return count() % Intrinsics.blockSize() == 0 || run(slot) < count();
    }

    @Override
    public int row(int slot) {
      if (!fillsRows()) return Integer.divideUnsigned(run(slot), columns / length);
      return Integer.divideUnsigned(Intrinsics.threadIndex(), columns / length) + rowsDown(slot);
    }

    @Override
    public int column(int slot) {
      int run = fillsRows() ? Intrinsics.threadIndex() : run(slot);
      return Integer.remainderUnsigned(run, columns / length) * length + slot % length;
    }

    /** Then a thread's runs lie straight below each other, and need next to no arithmetic. */
    private boolean fillsRows() {
      return Intrinsics.blockSize() % (columns / length) == 0;
    }

    private int rowsDown(int slot) {
      return slot / length * (Intrinsics.blockSize() / (columns / length));
    }

    @Override
    public int signature() {
      return length;
    }

    private int count() {
      return rows * columns / length;
    }

    private int run(int slot) {
      return slot / length * Intrinsics.blockSize() + Intrinsics.threadIndex();
    }
  }

  /**
   * A part for each team of waves, made of squares whose elements lie where the device's matrix
   * units want. A team is one wave, unless the compiler chooses more. Its waves take turns down the
   * part.
   *
   * @param waveRows the rows of a part if a team is one wave
   */
  @Transparent
  @Unchecked
  record Squares(int rows, int columns, int waveRows, int waveColumns) implements TileLayout {
    /** This layout, or runs if the tile cannot be shared out so. */
    static TileLayout orRuns(DType<?> type, int rows, int columns) {
      if (Intrinsics.needsWholeRows() && allowWholeRows(rows, columns))
        return ofWholeRows(rows, columns);
      int down = partsDown(rows, columns, Intrinsics.blockSize(), Intrinsics.waveSize());
      if (down == 0) return Runs.of(type, rows, columns);
      int across = Intrinsics.blockSize() / Intrinsics.waveSize() / down;
      return new Squares(rows, columns, rows / down, columns / across);
    }

    /** Each wave has a band of whole rows. */
    static Squares ofWholeRows(int rows, int columns) {
      Intrinsics.needWholeRows();
      if (!allowWholeRows(rows, columns))
        throw new IllegalArgumentException(
            "Work on the rows of registers needs blocks of a multiple of 64 threads, rows that are a multiple of half as many, and columns that are a multiple of 16. This has "
                + Intrinsics.blockSize()
                + " threads and "
                + rows
                + " rows");
      return new Squares(
          rows, columns, rows / (Intrinsics.blockSize() / Intrinsics.waveSize()), columns);
    }

    /** The same on every device, whatever its waves. */
    static boolean allowWholeRows(int rows, int columns) {
      int threads = Intrinsics.blockSize();
      return threads % 64 == 0 && rows % (threads / 2) == 0 && columns % SIDE == 0;
    }

    /** The squarest parts read the least. Gives 0 if there are none. */
    @Folded
    static int partsDown(int rows, int columns, int threads, int waveSize) {
      int waves = threads / waveSize;
      if (threads % waveSize != 0) return 0;
      return IntStream.rangeClosed(1, waves)
          .filter(
              down ->
                  waves % down == 0
                      && rows % (SIDE * down) == 0
                      && columns % (SIDE * (waves / down)) == 0)
          .boxed()
          .min(Comparator.comparingInt(down -> rows / down + columns / (waves / down)))
          .orElse(0);
    }

    int firstRow() {
      int partRows = slots() * Intrinsics.waveSize() * team() / partColumns();
      return Integer.divideUnsigned(part(), columns / partColumns()) * partRows
          + (wave() & (team() - 1)) * SIDE;
    }

    int firstColumn() {
      return Integer.remainderUnsigned(part(), columns / partColumns()) * partColumns();
    }

    /** Teams have one known order of a square's elements: a lane has four in each of two rows. */
    boolean isForTeams() {
      return team() > 1;
    }

    /** Whether two slots would be in one row if they were in one square. */
    boolean shareARow(int slot, int other) {
      return isForTeams() ? ((slot ^ other) & 2) == 0 : (place(slot) ^ place(other)) < SIDE;
    }

    boolean shareAColumn(int slot, int other) {
      return isForTeams()
          ? ((slot ^ other) & 5) == 0
          : ((place(slot) ^ place(other)) & (SIDE - 1)) == 0;
    }

    /** Whether no earlier slot of its square is known to be in its column. */
    boolean standsForItsColumn(int slot) {
      return !isForTeams() || (slot & 2) == 0;
    }

    /** The slots in a thread's first row of squares. */
    int slotsOfBand() {
      return partColumns() / SIDE * slotsOfSquare();
    }

    /** Of the slots of a square that are known to be in one row, the first. */
    int slotForRowOf(int slot) {
      return isForTeams() ? slot & ~5 : slot;
    }

    boolean standsForItsRow(int slot) {
      return slotForRowOf(slot) == slot;
    }

    /** The lanes that have a part of one row of a square are neighbours. */
    int mostLanesOfARow() {
      return isForTeams() ? 4 : SIDE;
    }

    private int team() {
      return Intrinsics.matrixTeam(rows, columns);
    }

    private int part() {
      return Integer.divideUnsigned(wave(), team());
    }

    private int partColumns() {
      return Intrinsics.matrixPart(rows, columns, waveColumns);
    }

    @Override
    public int slots() {
      return waveRows * waveColumns / Intrinsics.waveSize();
    }

    @Override
    public boolean holds(int slot) {
      return true;
    }

    @Override
    public int row(int slot) {
      return firstRow()
          + slot / slotsOfSquare() / (partColumns() / SIDE) * SIDE * team()
          + Integer.divideUnsigned(place(slot), SIDE);
    }

    @Override
    public int column(int slot) {
      return firstColumn()
          + slot / slotsOfSquare() % (partColumns() / SIDE) * SIDE
          + Integer.remainderUnsigned(place(slot), SIDE);
    }

    @Override
    public int signature() {
      return 0;
    }

    private static int place(int slot) {
      return Intrinsics.matrixPlace(slot % slotsOfSquare());
    }

    static int slotsOfSquare() {
      return SIDE * SIDE / Intrinsics.waveSize();
    }

    private static int wave() {
      return Integer.divideUnsigned(Intrinsics.threadIndex(), Intrinsics.waveSize());
    }
  }
}
