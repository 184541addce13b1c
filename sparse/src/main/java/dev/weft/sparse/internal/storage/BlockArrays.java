package dev.weft.sparse.internal.storage;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I64Array;
import dev.weft.KernelAction;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.Places;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Tapes;
import java.io.Serializable;

/**
 * The arrays of a block CSR matrix, as kernels see them. As {@link MatrixRows}, an entry is a
 * column of a stored block.
 *
 * @param pattern of the blocks, with room for all that fit
 * @param values each block in row-major order
 */
@Unchecked
public record BlockArrays<T>(
    Const<Integer> blockHeight,
    Const<Integer> blockWidth,
    DevicePattern pattern,
    DeviceArray<T> values,
    PatternState state)
    implements MatrixRows<T> {
  /** A value for an element of a stored block. */
  public interface Elements<T> extends Serializable {
    T at(int block, int blockRow, int blockColumn, int i, int j);
  }

  /** The work for an element of a stored block. */
  public interface ElementWork extends Serializable {
    void run(int block, int blockRow, int i, int j);
  }

  /** A view of arrays whose pattern stays as it is. */
  public static <T> BlockArrays<T> of(
      Owner owner, int height, int width, DevicePattern pattern, DeviceArray<T> values) {
    return new BlockArrays<>(
        Const.of(height), Const.of(width), pattern, values, PatternState.of(owner));
  }

  public int height() {
    return blockHeight.get();
  }

  public int width() {
    return blockWidth.get();
  }

  /** The rows of elements. */
  public int rows() {
    return pattern.rows() * height();
  }

  @Override
  public int start(int row) {
    return pattern.start(row / height()) * width();
  }

  @Override
  public int end(int row) {
    return pattern.end(row / height()) * width();
  }

  @Override
  public int column(int entry) {
    return pattern.index(entry / width()) * width() + entry % width();
  }

  @Override
  public int find(int row, int column) {
    int block = pattern.find(row / height(), column / width());
    return block < 0 ? -1 : block * width() + column % width();
  }

  @Override
  public int[] plainStarts() {
    int[] blocksBefore = pattern.starts().toArray();
    int[] starts = new int[rows() + 1];
    for (int row = 0; row < rows(); row++) {
      int blocks = blocksBefore[row / height() + 1] - blocksBefore[row / height()];
      starts[row + 1] = starts[row] + blocks * width();
    }
    return starts;
  }

  @Override
  public T value(int row, int entry) {
    return at(entry / width(), row % height(), entry % width());
  }

  @Override
  public <V> V times(int row, DeviceArray<V> x) {
    DType<V> type = x.type();
    V sum = type.zero();
    int end = pattern.end(row / height());
    for (int block = pattern.start(row / height()); block < end; block++) {
      int first = pattern.index(block) * width();
      for (int j = 0; j < width(); j++) {
        V value = Numbers.convert(type, values.type(), at(block, row % height(), j));
        sum = Numbers.plus(type, sum, value, x.load(first + j));
      }
    }
    return sum;
  }

  public T at(int block, int i, int j) {
    return values.load((block * height() + i) * width() + j);
  }

  @Override
  public void check() {
    state.check();
  }

  public void set(int block, int i, int j, T value) {
    values.store((block * height() + i) * width() + j, value);
  }

  /**
   * Makes the distinct ones of sorted places its pattern. If they do not all fit, it keeps the
   * first ones and is marked as truncated. Temporary arrays go to the current scope.
   */
  public void setPattern(I64Array sorted) {
    int capacity = pattern.capacity();
    // One more than fits shows an overflow.
    I64Array distinct = Places.distinct(sorted, capacity + 1L);
    pattern.store(distinct, () -> state.rebuilt(distinct.get(capacity) == Places.NONE));
  }

  /** Likewise for a pattern of its shape, which is copied. */
  public void setPattern(DevicePattern source) {
    int capacity = pattern.capacity();
    values
        .device()
        .forEach(
            Math.max(capacity, pattern.rows() + 1),
            i -> {
              if (i == 0) state.rebuilt(source.count() <= capacity);
              if (i < Math.min(capacity, source.count())) pattern.indices().set(i, source.index(i));
              if (i <= pattern.rows()) pattern.starts().set(i, Math.min(source.start(i), capacity));
            });
  }

  /** The block at a place, or -1. */
  public int findBlock(int blockRow, int blockColumn) {
    int block = pattern.firstFrom(blockRow, blockColumn);
    return block < pattern.end(blockRow) && pattern.index(block) == blockColumn ? block : -1;
  }

  /** An element of the block at a place, which is zero if that is not stored. */
  public T element(int blockRow, int blockColumn, int i, int j) {
    int block = findBlock(blockRow, blockColumn);
    return block < 0 ? values.type().zero() : at(block, i, j);
  }

  public boolean isZero(int block) {
    for (int k = 0; k < height() * width(); k++) {
      if (!values.type().isZero(at(block, 0, k))) return false;
    }
    return true;
  }

  /**
   * Queues the work that sets every element of every stored block.
   *
   * @param check runs on one thread
   */
  public void setValues(KernelAction check, Elements<T> elements) {
    forEachElement(
        check,
        (block, row, i, j) ->
            set(block, i, j, elements.at(block, row, pattern.index(block), i, j)));
  }

  /** Like {@link #setValues}, for elements that need no search for their row, and get -1. */
  public void setValuesWithoutRows(KernelAction check, Elements<T> elements) {
    forEachElement(
        check,
        Const.of(false),
        (block, row, i, j) ->
            set(block, i, j, elements.at(block, row, pattern.index(block), i, j)));
  }

  /** Like {@link #setValues}, for work that does its own storing. */
  public void forEachElement(KernelAction check, ElementWork work) {
    forEachElement(check, Const.of(true), work);
  }

  private void forEachElement(KernelAction check, Const<Boolean> findsRows, ElementWork work) {
    Tapes.forEachChecked(
        values.device(),
        Math.max(values.length(), 1),
        index -> {
          int block = index / (height() * width());
          if (block < pattern.count())
            work.run(
                block,
                findsRows.get() ? pattern.rowOf(block) : -1,
                index / width() % height(),
                index % width());
        },
        index -> {
          if (index == 0) check.run();
        });
  }

  /** An element of this matrix times another. */
  public T productWith(BlockArrays<T> right, int blockRow, int blockColumn, int i, int j) {
    T sum = values.type().zero();
    for (int block = pattern.start(blockRow); block < pattern.end(blockRow); block++) {
      int other = right.findBlock(pattern.index(block), blockColumn);
      if (other >= 0) sum = plusProduct(sum, block, right, other, i, j);
    }
    return sum;
  }

  /** Adds an element of one of its blocks times one of another matrix. */
  public T plusProduct(T start, int block, BlockArrays<T> right, int other, int i, int j) {
    T sum = start;
    for (int k = 0; k < width(); k++)
      sum = Numbers.plus(values.type(), sum, at(block, i, k), right.at(other, k, j));
    return sum;
  }

  /** A copy in the current scope. */
  public BlockArrays<T> snapshot() {
    return new BlockArrays<>(
        blockHeight, blockWidth, pattern.copy(), values.copy(), state.snapshot());
  }
}
