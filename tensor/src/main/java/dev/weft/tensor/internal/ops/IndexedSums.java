package dev.weft.tensor.internal.ops;

import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import java.util.List;

/** Adds values at positions, where those for one position add up. */
public final class IndexedSums {
  private IndexedSums() {}

  public static Value addAt(Value x, Value values, Subscript... subscripts) {
    return Results.scoped(() -> added(x, Selection.positions(x, subscripts), values));
  }

  public static Value addAlongAxis(Value x, Value positions, Value values, int axis) {
    return Results.scoped(() -> added(x, IndexOps.alongAxis(x, positions, axis), values));
  }

  private static Value added(Value x, Value positions, Value values) {
    Checks.requireSameDevice(x, values);
    ElementType type = x.type().promote(values.type());
    Value sums = of(values.as(type, positions.shape()), positions, x.shape());
    return x.as(sums.type()).add(sums).as(type);
  }

  /**
   * The sum of the values for each row-major position, which is i64 for integers and at least f32
   * for floats. The caller has a scope.
   *
   * @param positions i64 in the values' shape, which are known to be in range
   */
  public static Value of(Value values, Value positions, long[] shape) {
    if (values.type().isExact()) return ofIntegers(values.as(ElementType.I64), positions, shape);
    if (values.type().isComplex())
      return of(values.real(), positions, shape)
          .apply(BinaryOp.COMPLEX, of(values.imaginary(), positions, shape));
    return Autograd.withRule(
        "a sum at indices",
        List.of(values),
        () -> Scatter.sums(values, positions, shape),
        (rule, _) -> {
          Value saved = rule.save(positions);
          rule.propagate(values, g -> IndexOps.gather(g, saved));
        });
  }

  private static Value ofIntegers(Value values, Value positions, long[] shape) {
    return Results.computed(
        values.device(),
        ElementType.I64,
        shape,
        sums -> {
          sums.fill(0L);
          if (values.size() > 0)
            Value.fusePair(sums, positions, values, both -> add(both, sums, values.size()));
        });
  }

  private static void add(Program program, DeviceArray<Object> sums, long count) {
    sums.device()
        .forEachLong(
            count,
            i -> {
              Object[] both = program.at(i, 1)[0];
              Object _ = sums.fetchAdd((Long) both[0], both[1]);
            });
  }
}
