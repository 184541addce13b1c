package dev.weft.tensor.internal.kernels;

import static dev.weft.tensor.internal.kernels.Step.NONE;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.Step.Kind;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import org.jspecify.annotations.Nullable;

/**
 * Tensor expressions as straight code, for a kernel to capture. The compiler unrolls the steps and
 * dissolves the registers, so what remains is the arithmetic.
 */
@Unchecked
public final class Program {
  /** The register that holds the row-major index of the element. */
  public static final int INDEX = 0;

  /** In an epilogue, the product's element at that index. */
  public static final int PRODUCT = 1;

  /** The first of the neighbouring indices that are computed together, or else a {@link Cell}. */
  public static final int PLACE = 2;

  /** In a program along {@link Lines}, the number of the element's line. */
  public static final int LINE = 3;

  /** Likewise, its position in that line. */
  public static final int POSITION = 4;

  /** The registers that no step assigns. */
  public static final int INPUTS = 5;

  /** Along a shorter row, a CPU's vector would be mostly empty. */
  public static final int MIN_ROW = 6;

  /** Each stride up to this has a kernel of its own, which needs no gather. */
  private static final int MAX_KNOWN_STRIDE = 3;

  /** Where an element lies in a batch of matrices. */
  public record Cell(int matrix, int row, int column) {}

  private final Structure structure;

  /** One for each register after the inputs, or null where its step takes none. */
  private final Object[] arguments;

  /** Takes over the arrays. */
  public Program(Step[] steps, Object[] arguments, Integer[] results) {
    structure = Structure.of(steps, results);
    this.arguments = arguments;
  }

  public Structure structure() {
    return structure;
  }

  public Object argument(Step step) {
    return arguments[step.register() - INPUTS];
  }

  /** Registers for one element, with nothing in them. */
  public Object[] registers() {
    return new Object[INPUTS + structure.steps.length];
  }

  /** Runs some steps for several elements. They go in step, so that their loads can overlap. */
  public void run(Step[] steps, Object[]... elements) {
    for (Step step : steps) {
      for (Object[] registers : elements)
        registers[step.register()] = step.run(registers, arguments);
    }
  }

  /** One element of the first expression. */
  public Object at(long index) {
    return at(index, 1)[0][0];
  }

  /**
   * Each expression's values at a constant number of neighbouring indices, by index and then by
   * expression.
   */
  public Object[][] at(long first, int count) {
    return after(first, new Object[count]);
  }

  /** Likewise for an epilogue, with the product's elements at those indices. */
  public Object[][] after(long first, Object[] products) {
    return results(first, first, products);
  }

  /** Likewise for one element, of a program {@link #inCells}. */
  public Object after(Cell cell, Object product) {
    return results(0, cell, new Object[] {product})[0][0];
  }

  private Object[][] results(long first, Object place, Object[] products) {
    int count = products.length;
    Object[][] registers = new Object[count][];
    for (int k = 0; k < count; k++) {
      registers[k] = registers();
      registers[k][INDEX] = first + k;
      registers[k][PLACE] = place;
      registers[k][PRODUCT] = products[k];
    }
    run(structure.steps, registers);
    Object[][] values = new Object[count][structure.results.length];
    for (int k = 0; k < count; k++) {
      for (int r = 0; r < structure.results.length; r++)
        values[k][r] = registers[k][structure.results[r]];
    }
    return values;
  }

  /** The array, if all that it does is to load that at its index. */
  @SuppressWarnings("unchecked") // As in ElementType.
  public @Nullable DeviceArray<Object> memory() {
    Step[] steps = structure.steps;
    return steps.length == 1 && isOfIndex(steps[0], Kind.LOAD)
        ? (DeviceArray<Object>) arguments[0]
        : null;
  }

  /** Whether a kernel can hold dozens of copies of it. Such a program cannot fault. */
  public boolean isShort() {
    return structure.cost() <= 160;
  }

  /**
   * The same program for a kernel that takes the cells of {@code [matrices, rows, columns]} in any
   * order, and a hundred at once. Null unless it is very short, and reads only vectors such as a
   * bias, which stay in the cache.
   */
  public @Nullable Program inCells(long... shape) {
    if (structure.cost() > 32) return null;
    Step[] steps = structure.steps.clone();
    Object[] changed = arguments.clone();
    for (int i = 0; i < steps.length; i++) {
      Step step = steps[i];
      if (isOfIndex(step, Kind.LOAD)) return null;
      if (!isOfIndex(step, Kind.LOCATE)) continue;
      Strided matrices = ((IndexMap) argument(step)).layout().reshape(shape);
      Step.Vector vector = matrices == null ? null : Step.Vector.of(matrices);
      if (matrices == null || vector == null) return null;
      boolean byRow = matrices.strides()[2] == 0;
      steps[i] = new Step(step.register(), Kind.LOCATE_CELL, step.type(), byRow, PLACE, NONE, NONE);
      changed[step.register() - INPUTS] = vector;
    }
    return new Program(steps, changed, structure.results);
  }

  /**
   * The same program for a kernel that takes aligned runs of indices, of a power of two. A view
   * such as a slice or a broadcast bias then needs one position and one load for a run.
   */
  public Program inRuns(int length) {
    Step[] steps = null;
    for (int i = 0; length > 1 && i < structure.steps.length; i++) {
      Step step = structure.steps[i];
      if (!isOfIndex(step, Kind.LOCATE)) continue;
      Strided runs = ((IndexMap) argument(step)).layout();
      int last = runs.rank() - 1;
      boolean repeats = runs.strides()[last] == 0;
      if ((repeats ? runs.shape()[last] : runs.alignedRun()) % length != 0) continue;
      if (steps == null) steps = structure.steps.clone();
      steps[i] =
          repeats
              ? new Step(step.register(), Kind.LOCATE, step.type(), null, PLACE, NONE, NONE)
              : new Step(step.register(), Kind.LOCATE_RUN, step.type(), length, INDEX, PLACE, NONE);
    }
    return steps == null ? this : new Program(steps, arguments, structure.results);
  }

  /** The longest rows that divide {@code length}, and along which each view has one stride. */
  public long rowLength(long length) {
    for (Step step : structure.steps) {
      if (!isOfIndex(step, Kind.LOCATE)) continue;
      long[] shape = ((IndexMap) argument(step)).layout().shape();
      // A view with one axis has its stride everywhere.
      if (shape.length > 1) length = Extents.commonDivisor(length, shape[shape.length - 1]);
    }
    return length;
  }

  /**
   * The same program for a kernel whose {@link #PLACE} starts a stretch of such a row. A view then
   * needs one position for all of that, and a CPU loads neighbours as one vector.
   */
  public Program inRows() {
    Step[] steps = null;
    for (int i = 0; i < structure.steps.length; i++) {
      Step step = structure.steps[i];
      if (!isOfIndex(step, Kind.LOCATE)) continue;
      if (steps == null) steps = structure.steps.clone();
      long stride = ((IndexMap) argument(step)).lastStride();
      Integer known = -1 <= stride && stride <= MAX_KNOWN_STRIDE ? (int) stride : null;
      steps[i] = new Step(step.register(), Kind.LOCATE_ROW, step.type(), known, INDEX, PLACE, NONE);
    }
    return steps == null ? this : new Program(steps, arguments, structure.results);
  }

  /**
   * The same program for a kernel that goes down the columns of matrices of this shape. A view that
   * runs along them is then loaded as vectors.
   */
  public Program inColumns(long rows, long columns) {
    Step[] steps = structure.steps.clone();
    for (int i = 0; i < steps.length; i++) {
      Step step = steps[i];
      if (!isOfIndex(step, Kind.LOCATE)) continue;
      Long stride = ((IndexMap) argument(step)).layout().strideOf(rows, columns);
      if (stride == null || stride < -1 || stride > MAX_KNOWN_STRIDE) continue;
      int known = stride.intValue();
      steps[i] =
          new Step(step.register(), Kind.LOCATE_ROW, step.type(), known, POSITION, PLACE, NONE);
    }
    return new Program(steps, arguments, structure.results);
  }

  /** The first expression of such a program, some rows below an index. */
  public Object below(long start, int rows, long columns) {
    Object[] registers = registers();
    registers[PLACE] = start;
    registers[INDEX] = start + rows * columns;
    registers[POSITION] = start + rows;
    run(structure.steps, registers);
    return registers[structure.results[0]];
  }

  /** Each expression's value for an element of a program {@link #inRows}. */
  public Object[] inRow(long start, int column) {
    return results(start + column, start, new Object[1])[0];
  }

  private static boolean isOfIndex(Step step, Kind kind) {
    return step.kind() == kind && step.a() == INDEX;
  }
}
