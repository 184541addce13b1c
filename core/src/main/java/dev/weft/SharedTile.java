package dev.weft;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.lang.Transparent;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A tile in the block's shared memory, where every thread can read any element. */
@Transparent
public final class SharedTile<T> extends Tile<T> {
  final int rowStride;
  final int columnStride;
  final Memory tile;
  final boolean transposed;

  /** The operands of {@link Op#TILE_LOAD}. */
  @Transparent
  private record Load(Memory tile, boolean transposed, int elementBytes, TileWindow.Box box) {}

  /** The operand of {@link Op#TILE_GATHER}. */
  @Transparent
  private record Gather(Memory tile) {}

  /** The operands of {@link Op#TILE_COPY}. */
  @Transparent
  private record Copy(Memory target, Memory source, boolean inside, int run, int runs) {}

  private SharedTile(
      KernelThread thread,
      DType<T> type,
      int rows,
      int columns,
      Memory tile,
      boolean transposed,
      int rowStride,
      int columnStride) {
    super(thread, type, rows, columns, TileLayout.Runs.of(type, rows, columns));
    this.tile = tile;
    this.transposed = transposed;
    this.rowStride = rowStride;
    this.columnStride = columnStride;
  }

  /**
   * A tile with arbitrary contents. Each place in the code makes one, even inside a loop. A row of
   * a multiple of 32 bytes takes 16 more, so that a column does not lie in one bank.
   */
  public static <T> SharedTile<T> of(KernelThread thread, DType<T> type, int rows, int columns) {
    checkShape(rows, columns);
    boolean pads = rows > 1 && columns * type.bytes() % (2 * Buffer.ALIGNMENT) == 0;
    int stride = columns + (pads ? Buffer.ALIGNMENT / type.bytes() : 0);
    Memory tile = Intrinsics.sharedTile(rows, columns, type.bytesFor(rows * stride));
    return new SharedTile<>(thread, type, rows, columns, tile, false, stride, 1);
  }

  /** A view with rows and columns exchanged. It copies nothing. */
  @SuppressWarnings("ArgumentSelectionDefectChecker") // That is the point.
  public SharedTile<T> transpose() {
    return new SharedTile<>(
        thread, type, columns, rows, tile, !transposed, columnStride, rowStride);
  }

  /** One element. Unlike the other methods, a thread can call it alone. */
  public T get(int row, int column) {
    Intrinsics.checkIndex(row, rows);
    Intrinsics.checkIndex(column, columns);
    return read(row, column);
  }

  /**
   * Combines each row in order, into a tile of one column. The operator must be associative. For
   * columns, use {@link #transpose}.
   */
  public void reduceRows(T identity, Fn2<T, T, T> operator, SharedTile<T> into) {
    if (into.rows != rows || into.columns != 1)
      throw new IllegalArgumentException(
          "The results of " + rows + " rows need a tile of " + rows + " x 1");
    Lanes wave = thread.wave();
    separate();
    for (int row = thread.indexInBlock() / wave.width();
        row < rows;
        row += thread.blockSize() / wave.width()) {
      T total = identity;
      for (int first = 0; first < columns; first += wave.width()) {
        int column = first + wave.rank();
        total =
            operator.apply(
                total,
                wave.reduce(type, column < columns ? read(row, column) : identity, operator));
      }
      if (wave.rank() == 0) into.write(row, 0, total);
    }
    separate();
  }

  /** Replaces each element by the combination of its row up to it. See {@link #reduceRows}. */
  public void scanRows(T identity, Fn2<T, T, T> operator) {
    Lanes wave = thread.wave();
    separate();
    for (int row = thread.indexInBlock() / wave.width();
        row < rows;
        row += thread.blockSize() / wave.width()) {
      T before = identity;
      for (int first = 0; first < columns; first += wave.width()) {
        int column = first + wave.rank();
        T value =
            operator.apply(
                before,
                wave.inclusiveScan(
                    type, column < columns ? read(row, column) : identity, operator));
        if (column < columns) write(row, column, value);
        before = wave.shuffle(type, value, wave.width() - 1);
      }
    }
    separate();
  }

  @Override
  public <S> void addProduct(SharedTile<S> left, SharedTile<S> right) {
    TileLayout best =
        type.equals(DType.F32) ? TileLayout.Squares.orRuns(type, rows, columns) : layout;
    RegisterTile<T> product = new RegisterTile<>(thread, type, rows, columns, best);
    product.addProduct(left, right);
    combine(product, type::add);
  }

  /**
   * Replaces a symmetric or Hermitian matrix, of which it reads the lower triangle, by its lower
   * Cholesky factor. Gives false, and leaves it partly done, if it is not positive definite.
   */
  public boolean cholesky() {
    return TileTriangles.factor(this);
  }

  /**
   * Replaces {@code sides} by X, where the lower triangle of this tile times X is {@code sides}.
   */
  public void solveLower(SharedTile<T> sides) {
    TileTriangles.solve(this, sides, true, false);
  }

  /** Likewise with the upper triangle. */
  public void solveUpper(SharedTile<T> sides) {
    TileTriangles.solve(this, sides, false, false);
  }

  /** Likewise with the matrix whose {@link #cholesky} factor this tile holds. */
  public void solveCholesky(SharedTile<T> sides) {
    TileTriangles.solve(this, sides, true, false);
    TileTriangles.solve(transpose(), sides, false, true);
  }

  T read(int row, int column) {
    return type.read(Intrinsics.tileMemory(tile), offset(row, column));
  }

  void write(int row, int column, T value) {
    type.write(Intrinsics.tileMemory(tile), offset(row, column), value);
  }

  Memory from(int row, int column) {
    return Intrinsics.tileMemory(tile).shift((long) offset(row, column) * type.bytes());
  }

  @Override
  void fetch(TileWindow.@Nullable Box box, DType<?> from, Runnable own) {
    Runnable plain =
        () -> {
          separate();
          super.fetch(box, from, own);
          separate();
        };
    if (box != null && type instanceof PrimitiveType && type.equals(from))
      Intrinsics.tileOperation(Op.TILE_LOAD, new Load(tile, transposed, type.bytes(), box), plain);
    else Intrinsics.tileOperation(Op.TILE_GATHER, new Gather(tile), plain);
  }

  @Override
  void copyChunk(int slot, Memory matrix, long chunk, boolean inside) {
    int length = layout.signature();
    Intrinsics.tileOperation(
        Op.TILE_COPY,
        new Copy(
            Intrinsics.tileMemory(tile).shift((long) chunkIndex(slot) * Buffer.ALIGNMENT),
            matrix.shift(chunk * Buffer.ALIGNMENT),
            inside,
            slot / length,
            layout.slots() / length),
        () -> super.copyChunk(slot, matrix, chunk, inside));
  }

  /** Whether matrix units take its elements. */
  boolean isHalf() {
    return type.equals(DType.F16) || type.equals(DType.BF16);
  }

  private int swizzle() {
    return isHalf() ? Intrinsics.tileSwizzle(tile) : 0;
  }

  private int offset(int row, int column) {
    if (swizzle() == 0) return row * rowStride + column * columnStride;
    return transposed ? swizzled(column, row, columns) : swizzled(row, column, rows);
  }

  /**
   * The tile is cut into panels of narrow lines. Within each line the chunks of 16 bytes are
   * permuted, so that a column lies in all banks.
   */
  @Unchecked
  private int swizzled(int line, int along, int lines) {
    int width = swizzle() >>> 1;
    int permutation = ((line * width) >>> 6) & ((width >>> 3) - 1);
    return (Integer.divideUnsigned(along, width) * lines + line) * width
        + ((along & (width - 1)) ^ (permutation << 3));
  }

  @Override
  void forEachSlot(IntConsumer action) {
    for (int slot = 0; slot < layout.slots(); slot++) {
      Kernels.unroll(4);
      if (layout.holds(slot)) action.accept(slot);
    }
  }

  @Override
  T at(int slot) {
    return read(layout.row(slot), layout.column(slot));
  }

  @Override
  void put(int slot, T value) {
    write(layout.row(slot), layout.column(slot), value);
  }

  @Override
  T beside(RegisterTile<?> other, int slot) {
    return read(other.layout.row(slot), other.layout.column(slot));
  }

  @Override
  void putBeside(RegisterTile<?> other, int slot, T value) {
    write(other.layout.row(slot), other.layout.column(slot), value);
  }

  @Override
  boolean movesInChunks() {
    return super.movesInChunks() && columnStride == 1 && rowStride % layout.signature() == 0;
  }

  @Override
  Chunk chunkAt(int slot) {
    return CHUNK.read(Intrinsics.tileMemory(tile), chunkIndex(slot));
  }

  @Override
  void putChunk(int slot, Chunk chunk) {
    CHUNK.write(Intrinsics.tileMemory(tile), chunkIndex(slot), chunk);
  }

  private int chunkIndex(int slot) {
    int length = layout.signature();
    if (swizzle() != 0)
      return Integer.divideUnsigned(offset(layout.row(slot), layout.column(slot)), length);
    return layout.row(slot) * (rowStride / length)
        + Integer.divideUnsigned(layout.column(slot), length);
  }

  @Override
  void separate() {
    thread.barrier();
  }
}
