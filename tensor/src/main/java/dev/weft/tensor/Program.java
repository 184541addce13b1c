package dev.weft.tensor;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.parallel.Input;
import java.util.List;

/**
 * Tensor expressions as straight code, for a kernel to capture. The compiler unrolls the steps and
 * dissolves the registers, so what remains is the arithmetic.
 */
@Unchecked
final class Program {
  /** The register that holds the row-major index of the element. */
  static final int INDEX = 0;

  record Assignment(Const<Integer> register, Step step) {
    void run(Object[] registers) {
      registers[register.get()] = step.run(registers);
    }
  }

  /** Holds a constant, since Java has no arrays of a generic type. */
  record Result(Const<Integer> register) {}

  /** The loads whose place depends on no value, and those places. */
  private final Assignment[] early;

  private final Assignment[] late;
  private final Result[] results;

  Program(List<Assignment> early, List<Assignment> late, List<Result> results) {
    this.early = early.toArray(new Assignment[0]);
    this.late = late.toArray(new Assignment[0]);
    this.results = results.toArray(Result[]::new);
  }

  /** One element of the first expression. */
  Object at(long index) {
    return at(index, 1)[0][0];
  }

  /**
   * Each expression's values at a constant number of neighbouring indices, by index and then by
   * expression. All the early loads come first, so that they merge and are in flight together. The
   * rest goes index by index, which needs the fewest of a GPU's registers.
   */
  Object[][] at(long first, int count) {
    Object[][] registers = new Object[count][1 + early.length + late.length];
    for (int k = 0; k < count; k++) registers[k][INDEX] = first + k;
    for (Assignment assignment : early) {
      for (Object[] own : registers) assignment.run(own);
    }
    for (Object[] own : registers) {
      for (Assignment assignment : late) assignment.run(own);
    }
    Object[][] values = new Object[count][results.length];
    for (int k = 0; k < count; k++) {
      for (int r = 0; r < results.length; r++)
        values[k][r] = registers[k][results[r].register.get()];
    }
    return values;
  }

  /** The first expression, for a primitive. */
  Input<Object> input(ScalarType type, long size) {
    return Input.of(type.boxes(), size, this::at);
  }

  /** The same array. A kernel that takes a view of one is specialized on its alignment. */
  static <T> DeviceArray<T> aligned(DeviceArray<T> array) {
    return array.slice(0, array.extent(0));
  }
}
