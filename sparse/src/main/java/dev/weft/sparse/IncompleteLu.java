package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;

/**
 * ILU(0): triangular factors with the matrix's own pattern. The pattern is analysed on the host,
 * once, and the values never leave the device.
 *
 * @param factors U, and below its diagonal L, whose own diagonal is ones
 * @param diagonals the entry of each row that is on the diagonal
 */
@Unchecked
record IncompleteLu<T>(
    Rows<T> matrix, CsrArrays<T> factors, I32Array diagonals, Levels down, Levels up)
    implements Inverse<T> {
  static <T> IncompleteLu<T> of(Buffers buffers, Operand<T> operand, Rows<T> matrix) {
    Device device = buffers.device();
    int size = operand.size();
    Vectors.refuseFirst(
        device,
        size,
        row -> matrix.find(row, row) < 0,
        "The ILU(0) preconditioner divides by the diagonal, which has no entry in row %d (counted from 0)");
    int[] starts = operand.entriesBeforeRows();
    CsrArrays<T> factors = CsrArrays.copyOf(device, matrix, starts);
    factors.all().forEach(buffers::add);
    I32Array diagonals = buffers.add(I32Array.uninitialized(device, size));
    device.forEach(size, row -> diagonals.set(row, factors.find(row, row)));
    int[] columns = factors.columns().toArray();
    return new IncompleteLu<>(
        matrix,
        factors,
        diagonals,
        Levels.of(buffers, starts, columns, true, operand.cooperative()),
        Levels.of(buffers, starts, columns, false, operand.cooperative()));
  }

  @Override
  public void apply(Schedule schedule, int phase, DeviceArray<T> vector, DeviceArray<T> result) {
    down.forEachRow(
        row ->
            result.store(
                row, rest(vector.load(row), factors.start(row), diagonals.get(row), result)));
    up.forEachRow(
        row -> {
          int diagonal = diagonals.get(row);
          T rest = rest(result.load(row), diagonal + 1, factors.end(row), result);
          result.store(row, result.type().divide(rest, factors.values().load(diagonal)));
        });
  }

  @Override
  public boolean fitsInKernel() {
    return false;
  }

  @Override
  public void compute() {
    diagonals
        .device()
        .forEach(
            diagonals.length(),
            row -> {
              for (int entry = factors.start(row); entry < factors.end(row); entry++)
                factors.values().store(entry, matrix.element(row, factors.column(entry)));
            });
    down.forEachRow(this::eliminate);
  }

  @Override
  public void check() {
    DeviceArray<T> values = factors.values();
    Vectors.refuseFirst(
        values.device(),
        (int) diagonals.length(),
        row -> Numbers.isZero(values.type(), values.load(diagonals.get(row))),
        "The ILU(0) preconditioner has a zero on its diagonal in row %d (counted from 0)");
  }

  private void eliminate(int row) {
    DeviceArray<T> values = factors.values();
    DType<T> type = values.type();
    for (int entry = factors.start(row); entry < diagonals.get(row); entry++) {
      int above = factors.column(entry);
      int pivot = diagonals.get(above);
      T factor = type.divide(values.load(entry), values.load(pivot));
      values.store(entry, factor);
      // Walking the shorter row and searching the other keeps a dense row from costing its square.
      boolean walksOwn = factors.end(row) - entry < factors.end(above) - pivot;
      for (int k = (walksOwn ? entry : pivot) + 1; k < factors.end(walksOwn ? row : above); k++) {
        int match = factors.find(walksOwn ? above : row, factors.column(k));
        if (match < 0) continue;
        int own = walksOwn ? k : match;
        T upper = values.load(walksOwn ? match : k);
        values.store(own, Numbers.minus(type, values.load(own), factor, upper));
      }
    }
  }

  /** What is left of a value after the terms of a range of entries. */
  private T rest(T value, int from, int to, DeviceArray<T> x) {
    T rest = value;
    for (int entry = from; entry < to; entry++)
      rest =
          Numbers.minus(
              x.type(), rest, factors.values().load(entry), x.load(factors.column(entry)));
    return rest;
  }
}
