package dev.weft.tensor.internal.signal;

import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.products.Factor;
import dev.weft.tensor.internal.kernels.products.Factor.Axes;
import dev.weft.tensor.internal.kernels.products.Multiplication;
import dev.weft.tensor.internal.kernels.products.Output;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.schedule.Operation;
import org.jspecify.annotations.Nullable;

/** A product whose factors and results lie in any way among the elements of stored tensors. */
record StridedProduct(
    Multiplication kernel, Axes left, Axes right, Output.@Nullable Placement placement)
    implements Multiplication {
  /** The lazy products, with no gradient rule. */
  Value of(Value a, Value b, long... shape) {
    return Results.lazy(
        new Operation.Product(this), a.type(), shape, a.reshape(1, 1, -1), b.reshape(1, 1, -1));
  }

  @Override
  public boolean takesEpilogue(Program epilogue) {
    return kernel.takesEpilogue(epilogue);
  }

  @Override
  public void compute(Factor a, Factor b, Output output) {
    kernel.compute(
        new Factor(a.type(), a.elements(), left),
        new Factor(b.type(), b.elements(), right),
        new Output(output.type(), output.products(), output.epilogue(), placement));
  }
}
