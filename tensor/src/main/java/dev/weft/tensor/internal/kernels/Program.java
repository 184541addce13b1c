package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
  static final int PLACE = 2;

  /** The registers that no step assigns. */
  public static final int INPUTS = 3;

  public record Assignment(Const<Integer> register, Step step) {}

  /** Holds a constant, since Java has no arrays of a generic type. */
  public record Result(Const<Integer> register) {}

  /** Where an element lies in a batch of matrices. */
  public record Cell(int matrix, int row, int column) {}

  private final Assignment[] assignments;
  private final Result[] results;

  public Program(List<Assignment> assignments, List<Result> results) {
    this.assignments = assignments.toArray(Assignment[]::new);
    this.results = results.toArray(Result[]::new);
  }

  /** One element of the first expression. */
  public Object at(long index) {
    return at(index, 1)[0][0];
  }

  /**
   * Each expression's values at a constant number of neighbouring indices, by index and then by
   * expression. They are computed in step, so that neighbouring loads can merge.
   */
  public Object[][] at(long first, int count) {
    return after(first, new Object[count]);
  }

  /** Likewise for an epilogue, with the product's elements at those indices. */
  public Object[][] after(long first, Object[] products) {
    return run(first, first, products);
  }

  /** Likewise for one element, of a program {@link #inCells}. */
  public Object after(Cell cell, Object product) {
    return run(0, cell, new Object[] {product})[0][0];
  }

  private Object[][] run(long first, Object place, Object[] products) {
    int count = products.length;
    Object[][] registers = new Object[count][INPUTS + assignments.length];
    for (int k = 0; k < count; k++) {
      registers[k][INDEX] = first + k;
      registers[k][PLACE] = place;
      registers[k][PRODUCT] = products[k];
    }
    for (Assignment assignment : assignments) {
      for (Object[] own : registers) own[assignment.register.get()] = assignment.step.run(own);
    }
    Object[][] values = new Object[count][results.length];
    for (int k = 0; k < count; k++) {
      for (int r = 0; r < results.length; r++)
        values[k][r] = registers[k][results[r].register.get()];
    }
    return values;
  }

  /** The array, if all that it does is to load that at its index. */
  public @Nullable DeviceArray<Object> memory() {
    return assignments.length == 1
            && assignments[0].step instanceof Step.Load load
            && load.at().get() == INDEX
        ? load.array()
        : null;
  }

  /** Whether a kernel can hold dozens of copies of it. Such a program cannot fault. */
  public boolean isShort() {
    return cost() <= 160;
  }

  private int cost() {
    return Stream.of(assignments).mapToInt(each -> each.step.cost()).sum();
  }

  /**
   * The same program for a kernel that takes the cells of {@code [matrices, rows, columns]} in any
   * order, and a hundred at once. Null unless it is very short, and reads only vectors such as a
   * bias, which stay in the cache.
   */
  public @Nullable Program inCells(long... shape) {
    if (cost() > 32) return null;
    List<Assignment> all = new ArrayList<>();
    for (Assignment each : assignments) {
      Step step = each.step;
      if (step instanceof Step.Locate locate && locate.at().get() == INDEX)
        step = Step.LocateInVector.of(locate.map().layout().reshape(shape));
      if (step == null || (step instanceof Step.Load load && load.at().get() == INDEX)) return null;
      all.add(new Assignment(each.register, step));
    }
    return new Program(all, List.of(results));
  }

  /**
   * The same program for a kernel that takes aligned runs of indices, of a power of two. A view
   * such as a broadcast bias then needs one position and one load for a run.
   */
  public Program inRuns(int length) {
    List<Assignment> all = new ArrayList<>();
    for (Assignment each : assignments) {
      Step step =
          each.step instanceof Step.Locate locate && locate.at().get() == INDEX
              ? Step.LocateInRun.of(locate.map(), length)
              : null;
      all.add(step == null ? each : new Assignment(each.register, step));
    }
    return new Program(all, List.of(results));
  }
}
