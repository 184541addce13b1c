package dev.weft;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.lang.Transparent;
import java.io.Serializable;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A small matrix that the threads of a block work on together, in {@linkplain SharedTile shared
 * memory} or in {@linkplain RegisterTile registers}.
 *
 * {@snippet :
 * device.launch(Grid.of(blocks, 128), t -> {
 *   SharedTile<Float> tile = SharedTile.of(t, DType.F32, 32, 32);
 *   tile.load(x, 32L * t.block(), 0);
 *   tile.transpose().store(y, 0, 32L * t.block());
 * });
 * }
 *
 * <p>Its shape must be known when the kernel is compiled. Every thread of the block must make each
 * call, with the same arguments. The calls need no barriers for the tiles' own elements. If the
 * block stores into a part of an array that it also loads, put a {@link KernelThread#barrier}
 * between.
 *
 * @param <T> the type of an element
 */
@Transparent
public abstract class Tile<T> {
  static final DType<Chunk> CHUNK = DType.of(Chunk.class);

  final KernelThread thread;
  final DType<T> type;
  final int rows;
  final int columns;
  final TileLayout layout;

  /** Gives an element's new value. */
  public interface Update<T> extends Serializable {
    /** The value for the element in this row and column, which holds {@code value}. */
    T apply(int row, int column, T value);
  }

  /** Sixteen bytes that move as one. */
  record Chunk(int a, int b, int c, int d) {}

  /** Chooses the rows of a matrix that make up a tile. It must have no effects. */
  public interface RowIndex extends Serializable {
    /** The matrix's row for this row of the tile. */
    long of(int row);
  }

  Tile(KernelThread thread, DType<T> type, int rows, int columns, TileLayout layout) {
    this.thread = thread;
    this.type = type;
    this.rows = rows;
    this.columns = columns;
    this.layout = layout;
  }

  /** The type of the elements. */
  public final DType<T> type() {
    return type;
  }

  /** The number of rows. */
  public final int rows() {
    return rows;
  }

  /** The number of columns. */
  public final int columns() {
    return columns;
  }

  /**
   * Reads the part of a matrix that starts at this row and column, cast to the tile's type. What
   * lies outside it is zero.
   */
  public final <S> void load(DeviceArray<S> matrix, long row, long column) {
    T zero = zero();
    fetch(
        TileWindow.Box.of(matrix, row, column),
        matrix.type,
        () -> TileWindow.at(matrix, row, column).read(this, zero, true));
  }

  /**
   * Reads the part of a matrix that starts at this row and column, with {@code outside} around it.
   */
  public final <S> void load(DeviceArray<S> matrix, long row, long column, T outside) {
    TileWindow<S> window = TileWindow.at(matrix, row, column);
    fetch(null, matrix.type, () -> window.read(this, outside, false));
  }

  /**
   * Gathers rows of a matrix from this column on, cast to the tile's type. What lies outside it is
   * zero, so a row of -1 gives zeros.
   */
  public final <S> void loadRows(DeviceArray<S> matrix, RowIndex rows, long column) {
    T zero = zero();
    TileWindow<S> window = new TileWindow<>(matrix, rows, column, false);
    fetch(null, matrix.type, () -> window.read(this, zero, true));
  }

  /**
   * Writes the tile, cast to the matrix's type, at this row and column. What falls outside is
   * dropped.
   */
  public final <U> void store(DeviceArray<U> matrix, long row, long column) {
    describeStore(matrix, row, column, () -> TileWindow.at(matrix, row, column).write(this));
  }

  /**
   * Adds each element atomically to the matrix's at this row and column, cast to the matrix's type.
   * What falls outside is dropped. Floats from several blocks add up in no promised order.
   *
   * @throws UnsupportedOperationException unless the matrix has i32, i64, f32 or f64
   */
  public final <U> void addTo(DeviceArray<U> matrix, long row, long column) {
    TileWindow<U> window = TileWindow.at(matrix, row, column);
    Intrinsics.tileOperation(Op.TILE_MAP, null, () -> window.add(this));
  }

  /** Sets every element. */
  public final void fill(T value) {
    separate();
    forEachSlot(slot -> put(slot, value));
    separate();
  }

  /** Replaces each element by a function of it. */
  public final void map(Fn<T, T> function) {
    update((_, _, value) -> function.apply(value));
  }

  /** Replaces each element by a function of it and its place. It may read other shared tiles. */
  public final void update(Update<T> function) {
    separate();
    Intrinsics.tileOperation(
        Op.TILE_MAP,
        null,
        () ->
            forEachSlot(
                slot ->
                    put(slot, function.apply(layout.row(slot), layout.column(slot), at(slot)))));
    separate();
  }

  /**
   * Replaces each element by a function of it and of the other tile's in its place. Two register
   * tiles must have been made alike, with elements of one size.
   */
  public final <S> void combine(Tile<S> other, Fn2<T, S, T> function) {
    RegisterTile<S> source = alongside(other);
    separate();
    Intrinsics.tileOperation(
        Op.TILE_MAP,
        null,
        () ->
            source.forEachSlot(
                slot ->
                    putBeside(
                        source, slot, function.apply(beside(source, slot), source.at(slot)))));
    separate();
  }

  /** Copies a tile of the same shape, cast to this one's type. See {@link #combine}. */
  public final <S> void copyFrom(Tile<S> other) {
    RegisterTile<S> source = alongside(other);
    separate();
    if (type.equals(source.type) && movesInChunks() && source.movesInChunks())
      forEachRun(slot -> putChunk(slot, source.chunkAt(slot)));
    else if (type.equals(DType.BF16) && source.layout instanceof TileLayout.Squares)
      source.forEach(2, slot -> putPair(source, slot));
    else
      source.forEachSlot(
          slot -> putBeside(source, slot, castToWrite(type, source.type, source.at(slot))));
    separate();
  }

  /** Rounding to bf16 between two stores would keep them from merging. */
  private <S> void putPair(RegisterTile<S> source, int slot) {
    T first = cast(type, source.type, source.at(slot));
    T second = cast(type, source.type, source.at(slot + 1));
    putBeside(source, slot, first);
    putBeside(source, slot + 1, second);
  }

  /** Combines all elements in no promised order, and gives the result to every thread. */
  public final T reduce(T identity, Fn2<T, T, T> operator) {
    T total = identity;
    for (int slot = 0; slot < layout.slots(); slot++) {
      Kernels.unroll();
      if (layout.holds(slot)) total = operator.apply(total, at(slot));
    }
    return thread.reduce(type, total, operator);
  }

  /**
   * Adds the matrix product of two tiles, computed in this tile's type. See {@link
   * RegisterTile#accumulator} for the fast case.
   */
  public abstract <S> void addProduct(SharedTile<S> left, SharedTile<S> right);

  /**
   * Runs each thread's part of a load, and tells the compiler of it if there may be a better way.
   *
   * @param box null unless the load takes one box, with zeros around the matrix
   */
  void fetch(TileWindow.@Nullable Box box, DType<?> from, Runnable own) {
    Intrinsics.tileOperation(Op.TILE_MAP, null, own);
  }

  /** Fills the run that starts at a slot with a chunk of a matrix, or else with zeros. */
  void copyChunk(int slot, Memory matrix, long chunk, boolean inside) {
    putChunk(slot, inside ? CHUNK.read(matrix, chunk) : new Chunk(0, 0, 0, 0));
  }

  void describeStore(DeviceArray<?> matrix, long row, long column, Runnable plain) {
    plain.run();
  }

  abstract T at(int slot);

  abstract void put(int slot, T value);

  /** The element in the place of another tile's slot. */
  abstract T beside(RegisterTile<?> other, int slot);

  abstract void putBeside(RegisterTile<?> other, int slot, T value);

  /** The run that starts at a slot. */
  abstract Chunk chunkAt(int slot);

  abstract void putChunk(int slot, Chunk chunk);

  /** Keeps a change apart from what other threads read before it and after it. */
  abstract void separate();

  boolean movesInChunks() {
    return layout.signature() * type.bytes() == Buffer.ALIGNMENT;
  }

  static void checkShape(int rows, int columns) {
    Intrinsics.constant(rows, "The number of a tile's rows");
    Intrinsics.constant(columns, "The number of a tile's columns");
    if (rows < 1 || columns < 1 || (long) rows * columns > 1 << 20)
      throw new IllegalArgumentException(
          "A tile has 1 to 2^20 elements, and not " + rows + " x " + columns);
  }

  static <T, S> T cast(DType<T> to, DType<S> from, S value) {
    @SuppressWarnings("unchecked") // It is used only if the types are equal.
    T same = (T) value;
    return to.equals(from) ? same : to.convert(from, value);
  }

  /** Writing a float rounds it, so the cast need not. */
  static <T, S> T castToWrite(DType<T> to, DType<S> from, S value) {
    @SuppressWarnings("unchecked") // It is used only if both are Float.
    T same = (T) value;
    return to instanceof FloatType && from instanceof FloatType ? same : cast(to, from, value);
  }

  /** Registers need constant slots, so the loop is unrolled. */
  void forEachSlot(IntConsumer action) {
    forEach(1, action);
  }

  void forEachRun(IntConsumer action) {
    forEach(layout.signature(), action);
  }

  void forEach(int step, IntConsumer action) {
    for (int slot = 0; slot < layout.slots(); slot += step) {
      Kernels.unroll();
      if (layout.holds(slot)) action.accept(slot);
    }
  }

  /**
   * The other tile in registers that suit this one. A shared one is copied, as it may be a view of
   * this.
   */
  private <S> RegisterTile<S> alongside(Tile<S> other) {
    if (rows != other.rows || columns != other.columns)
      throw new IllegalArgumentException(
          "A tile of "
              + other.rows
              + " x "
              + other.columns
              + " does not fit one of "
              + rows
              + " x "
              + columns);
    if (other instanceof RegisterTile<S> registers) {
      if (this instanceof RegisterTile && layout.signature() != other.layout.signature())
        throw new IllegalArgumentException(
            "These register tiles are laid out differently. Go through a shared tile");
      return registers;
    }
    RegisterTile<S> copy = new RegisterTile<>(thread, other.type, rows, columns, layout);
    copy.forEachSlot(slot -> copy.put(slot, other.beside(copy, slot)));
    return copy;
  }

  /** Most records have no arithmetic, but all can be read from cleared memory. */
  private T zero() {
    return type instanceof RecordType ? type.read(Intrinsics.local(type.bytes()), 0) : type.zero();
  }
}
