package dev.weft;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.lang.Transparent;
import org.jspecify.annotations.Nullable;

/**
 * A tile whose elements are dealt out among the threads' registers. Changing it needs no barrier.
 */
@Transparent
public final class RegisterTile<T> extends Tile<T> {
  private final Memory own;

  /** The operands of {@link Op#TILE_PRODUCT}. */
  @Transparent
  private record Product(
      Memory left, boolean leftTransposed, Memory right, boolean rightTransposed, boolean bfloat) {}

  /** The operands of {@link Op#TILE_HELD_PRODUCT}. */
  @Transparent
  private record HeldProduct(
      int rows, int depth, Memory right, boolean rightTransposed, boolean bfloat) {}

  /** The operands of {@link Op#TILE_STORE}. */
  @Transparent
  private record Store(int rows, int columns, int format, boolean aligned, TileWindow.Box box) {}

  RegisterTile(KernelThread thread, DType<T> type, int rows, int columns, TileLayout layout) {
    super(thread, type, rows, columns, layout);
    own = Intrinsics.local(type.bytesFor(layout.slots()));
  }

  /** A tile of zeros, laid out for wide loads and stores. */
  public static <T> RegisterTile<T> zeros(
      KernelThread thread, DType<T> type, int rows, int columns) {
    checkShape(rows, columns);
    return new RegisterTile<>(thread, type, rows, columns, TileLayout.Runs.of(type, rows, columns));
  }

  /**
   * A tile of f32 zeros, laid out for products. Its {@link #addProduct} of f16 or bf16 tiles uses
   * the device's matrix units, if the depth is a multiple of 16 and the block's waves can share the
   * tile in equal parts with sides that are too. Those units add in an order of their own.
   */
  public static RegisterTile<Float> accumulator(KernelThread thread, int rows, int columns) {
    return accumulator(thread, DType.F32, rows, columns);
  }

  /**
   * Like {@link #accumulator(KernelThread, int, int)}, with sums of a type of your choice. Matrix
   * units also multiply f64 tiles into f64, and i8 tiles into i32 if the depth is a multiple of 32.
   */
  public static <T> RegisterTile<T> accumulator(
      KernelThread thread, DType<T> type, int rows, int columns) {
    checkShape(rows, columns);
    return new RegisterTile<>(
        thread, type, rows, columns, TileLayout.Squares.orRuns(type, rows, columns));
  }

  /**
   * Combines each row of an accumulator, in no promised order. The operator must be associative and
   * commutative.
   *
   * @throws IllegalArgumentException if this is no accumulator, or its shape does not suit a {@link
   *     TileColumn}
   */
  public TileColumn<T> reduceRows(T identity, Fn2<T, T, T> operator) {
    TileColumn<T> totals = new TileColumn<>(type, rows);
    totals.reduce(this, wholeRows(), identity, operator);
    return totals;
  }

  /**
   * Replaces each element of an accumulator by a function of it and of its row's value in a column.
   */
  public void combineRows(TileColumn<T> column, Fn2<T, T, T> function) {
    column.checkRows(rows);
    TileLayout.Squares squares = wholeRows();
    Intrinsics.tileOperation(
        Op.TILE_MAP,
        null,
        () ->
            forEachSlot(slot -> put(slot, function.apply(at(slot), column.beside(squares, slot)))));
  }

  /**
   * Combines each column in no promised order, into a tile of one row. The operator must be
   * associative and commutative. An accumulator takes a row of shared memory for each wave to do
   * so, and any other tile a shared copy of itself.
   */
  public void reduceColumns(T identity, Fn2<T, T, T> operator, SharedTile<T> into) {
    checkRow(into);
    if (layout instanceof TileLayout.Squares squares)
      new ColumnTotals<>(this, squares, identity, operator).into(into);
    else shared(this, type).transpose().reduceRows(identity, operator, into.transpose());
  }

  /** Replaces each element by a function of it and of its column's value in a tile of one row. */
  public <S> void combineColumns(SharedTile<S> row, Fn2<T, S, T> function) {
    checkRow(row);
    update((_, column, value) -> function.apply(value, row.read(0, column)));
  }

  private void checkRow(SharedTile<?> row) {
    if (row.rows != 1 || row.columns != columns)
      throw new IllegalArgumentException(
          "The values of " + columns + " columns need a tile of 1 x " + columns);
  }

  /**
   * Adds the product of a tile in registers, cast to the right factor's type, and a shared one.
   * Where the device cannot multiply from registers, it takes a shared tile of the left factor's
   * shape.
   */
  public <S> void addProduct(RegisterTile<?> left, SharedTile<S> right) {
    checkProduct(left, right);
    boolean direct =
        formatOf(right.type) != null
            && right.isHalf()
            && left.type.equals(DType.F32)
            && left.canHaveWholeRows()
            && canHaveWholeRows();
    if (!direct) {
      addProduct(shared(left, right.type), right);
      return;
    }
    TileLayout.Squares squares = wholeRows();
    Intrinsics.tileOperation(
        Op.TILE_HELD_PRODUCT,
        new HeldProduct(
            rows, left.columns, right.tile, right.transposed, right.type.equals(DType.BF16)),
        () -> multiplyByWaves(squares, halfFormat(right), shared(left, right.type), right));
  }

  private <S> SharedTile<S> shared(RegisterTile<?> source, DType<S> as) {
    SharedTile<S> copy = SharedTile.of(thread, as, source.rows, source.columns);
    copy.copyFrom(source);
    return copy;
  }

  private boolean canHaveWholeRows() {
    return layout instanceof TileLayout.Squares && TileLayout.Squares.allowWholeRows(rows, columns);
  }

  private TileLayout.Squares wholeRows() {
    TileLayout.Squares squares = TileLayout.Squares.ofWholeRows(rows, columns);
    if (!(layout instanceof TileLayout.Squares))
      throw new IllegalArgumentException(
          "Only a tile from RegisterTile.accumulator has rows to work on");
    return squares;
  }

  private void checkProduct(Tile<?> left, Tile<?> right) {
    int depth = left.columns;
    if (left.rows != rows || right.columns != columns || right.rows != depth)
      throw new IllegalArgumentException(
          "Tiles of "
              + left.rows
              + " x "
              + depth
              + " and "
              + right.rows
              + " x "
              + right.columns
              + " have no product of "
              + rows
              + " x "
              + columns);
  }

  private void multiplyByWaves(
      TileLayout.Squares squares, MatrixFormat format, SharedTile<?> left, SharedTile<?> right) {
    Intrinsics.matrixProduct(
        own,
        left.from(squares.firstRow(), 0),
        right.from(0, squares.firstColumn()),
        format,
        squares.waveRows(),
        squares.waveColumns(),
        left.columns,
        left.rowStride,
        left.columnStride,
        right.rowStride,
        right.columnStride);
  }

  @Override
  public <S> void addProduct(SharedTile<S> left, SharedTile<S> right) {
    multiply(left.type.equals(right.type) ? formatOf(left.type) : null, left, right);
  }

  /**
   * Like {@link #addProduct} of f32 tiles into an f32 accumulator, but matrix units may round the
   * factors to the 11 bits of TF32. NVIDIA's do, and AMD's multiply them as they are.
   */
  public void addProductTf32(SharedTile<Float> left, SharedTile<Float> right) {
    boolean floats = type.equals(DType.F32) && left.type.equals(type) && right.type.equals(type);
    if (floats) multiply(MatrixFormat.TF32, left, right);
    else addProduct(left, right);
  }

  /** How matrix units take such factors into these sums, or null if they do not. */
  private @Nullable MatrixFormat formatOf(DType<?> factors) {
    if (type.equals(DType.F64)) return factors.equals(type) ? MatrixFormat.F64 : null;
    if (type.equals(DType.I32)) return factors.equals(DType.I8) ? MatrixFormat.I8 : null;
    if (!type.equals(DType.F32)) return null;
    if (factors.equals(type)) return MatrixFormat.F32;
    return factors.equals(DType.F16)
        ? MatrixFormat.F16
        : factors.equals(DType.BF16) ? MatrixFormat.BF16 : null;
  }

  private static MatrixFormat halfFormat(SharedTile<?> factor) {
    return factor.type.equals(DType.BF16) ? MatrixFormat.BF16 : MatrixFormat.F16;
  }

  private <S> void multiply(
      @Nullable MatrixFormat format, SharedTile<S> left, SharedTile<S> right) {
    checkProduct(left, right);
    int depth = left.columns;
    if (format != null
        && layout instanceof TileLayout.Squares squares
        && depth % (format == MatrixFormat.F32 ? 1 : format == MatrixFormat.I8 ? 32 : 16) == 0) {
      boolean bfloat = format == MatrixFormat.BF16;
      if (left.isHalf())
        Intrinsics.tileOperation(
            Op.TILE_PRODUCT,
            new Product(left.tile, left.transposed, right.tile, right.transposed, bfloat),
            () -> multiplyByWaves(squares, format, left, right));
      else multiplyByWaves(squares, format, left, right);
      return;
    }
    for (int k = 0; k < depth; k++) {
      int inner = k;
      forEachSlot(
          slot -> {
            T a = cast(type, left.type, left.read(layout.row(slot), inner));
            T b = cast(type, right.type, right.read(inner, layout.column(slot)));
            put(slot, type.add(at(slot), type.multiply(a, b)));
          });
    }
  }

  @Override
  void describeStore(DeviceArray<?> matrix, long row, long column, Runnable plain) {
    if (layout instanceof TileLayout.Squares
        && type.equals(DType.F32)
        && matrix.type instanceof FloatType) {
      boolean aligned = matrix.memory.isAligned(Buffer.ALIGNMENT);
      int format = matrix.type.equals(DType.F32) ? 0 : matrix.type.equals(DType.F16) ? 1 : 2;
      Intrinsics.tileOperation(
          Op.TILE_STORE,
          new Store(rows, columns, format, aligned, TileWindow.Box.of(matrix, row, column)),
          plain);
    } else {
      plain.run();
    }
  }

  @Override
  T at(int slot) {
    return type.read(own, slot);
  }

  @Override
  void put(int slot, T value) {
    type.write(own, slot, value);
  }

  @Override
  T beside(RegisterTile<?> other, int slot) {
    return at(slot);
  }

  @Override
  void putBeside(RegisterTile<?> other, int slot, T value) {
    put(slot, value);
  }

  @Override
  Chunk chunkAt(int slot) {
    return CHUNK.read(own, slot / layout.signature());
  }

  @Override
  void putChunk(int slot, Chunk chunk) {
    CHUNK.write(own, slot / layout.signature(), chunk);
  }

  @Override
  void separate() {}
}
