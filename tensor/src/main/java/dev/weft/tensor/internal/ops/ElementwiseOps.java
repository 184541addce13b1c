package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.elements.ElementType.U64;

import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.Scalars;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.schedule.Operation;

/**
 * Element-wise operations: how their operands are promoted and broadcast, and the few that are made
 * of others.
 */
public final class ElementwiseOps {
  private ElementwiseOps() {}

  static Value unary(UnaryOp op, Value x) {
    ElementType type = Checks.operandType(op.domain(), op, x.type(), x);
    if (type.isComplex() && op.domain() == Domain.INEXACT)
      ForwardMode.refuse("complex " + Checks.nameOf(op), x);
    if (type != x.type()) return Results.scoped(() -> unary(op, x.cast(type)));
    return Results.lazy(new Operation.Unary(op), op.resultType(type), x.sharedShape(), x);
  }

  static Value binary(BinaryOp op, Value a, Value b) {
    long[] shape = Checks.broadcast(a, b);
    ElementType type = Checks.operandType(op.domain(), op, a.type().promote(b.type()), a, b);
    if (type.isComplex() && op == BinaryOp.POW) ForwardMode.refuse("complex pow", a, b);
    if (a.is(type, shape) && b.is(type, shape))
      return Results.lazy(new Operation.Binary(op), op.resultType(type), shape, a, b);
    if (op.compares() && a.type().isInteger() && b.type().isInteger() && !type.isInteger())
      return Results.scoped(() -> compareAcrossSigns(op, a, b));
    return Results.scoped(() -> binary(op, a.as(type, shape), b.as(type, shape)));
  }

  static Value binary(BinaryOp op, Value a, Number b) {
    if (op == BinaryOp.POW && a.type().isFloatingPoint()) {
      double exponent = b.doubleValue();
      if (exponent == 2) return a.multiply(a);
      if (a.type() != F64 && (exponent == 3 || exponent == 4))
        return Results.scoped(() -> byProducts(a, exponent == 3));
    }
    ElementType wanted = Scalars.typeBeside(a.type(), b);
    if (!Scalars.isInRange(wanted, b))
      return Results.scoped(
          () -> binary(op, a.as(wanted.promote(F64)), b).as(op.resultType(wanted)));
    // Neither a comparison nor a quotient needs the number to fit the tensor's type.
    boolean widen = (op.compares() || op == BinaryOp.DIVIDE) && !Scalars.fits(wanted, b);
    ElementType type = widen ? Scalars.widestFor(b) : wanted;
    if (type != a.type() || !op.domain().keeps(type))
      return Results.scoped(() -> binary(op, a, CreationOps.full(a.device(), type, b, a.shape())));
    if (type.isComplex() && op == BinaryOp.POW) ForwardMode.refuse("complex pow", a);
    Operation operation = new Operation.WithScalar(op, Scalars.element(type, b));
    return Results.lazy(operation, op.resultType(type), a.sharedShape(), a);
  }

  /** The third or fourth power, for a tenth of a general one's work. It is rounded once. */
  private static Value byProducts(Value x, boolean third) {
    Value wide = x.cast(x.type() == ElementType.F16 ? ElementType.F32 : F64);
    Value square = wide.multiply(wide);
    return square.multiply(third ? wide : square).cast(x.type());
  }

  /** No integer type holds both u64 and a signed type, and f64 would round them. */
  private static Value compareAcrossSigns(BinaryOp op, Value a, Value b) {
    Value negative = (a.type() == U64 ? b : a).less(0);
    return where(
        negative, binary(op, a.cast(F64), b.cast(F64)), binary(op, a.cast(U64), b.cast(U64)));
  }

  public static Value factorial(Value x) {
    Checks.require(Domain.FLOATS, "factorial", x);
    return Results.scoped(() -> x.as(x.type().inexact()).add(1).apply(UnaryOp.GAMMA));
  }

  public static Value root(Value x, Value n) {
    ElementType type = x.type().promote(n.type()).fractional();
    return Results.scoped(
        () -> x.pow(CreationOps.ones(n.device(), type.widened()).divide(n)).as(type));
  }

  public static Value clamp(Value x, Value low, Value high) {
    return Results.scoped(() -> x.maximum(low).minimum(high));
  }

  public static Value clamp(Value x, Number low, Number high) {
    return Results.scoped(() -> x.maximum(low).minimum(high));
  }

  public static Value replaceNaN(Value x, Number value) {
    if (x.type().isExact()) return x.copy();
    return Results.scoped(() -> where(x.isNaN(), x.scalar(value), x));
  }

  public static Value where(Value condition, Value a, Value b) {
    long[] shape = Checks.broadcast(condition, a, b);
    ElementType type = a.type().promote(b.type());
    return Results.scoped(
        () ->
            Results.lazy(
                new Operation.Where(),
                type,
                shape,
                condition.as(BOOL, shape),
                a.as(type, shape),
                b.as(type, shape)));
  }

  public static Value orZero(Value condition, Value x) {
    return ElementwiseOps.where(condition, x, CreationOps.zeros(x.device(), x.type()));
  }

  public static Value chain(Value gradient, Value slope) {
    return gradient.apply(BinaryOp.CHAIN, slope);
  }

  public static Value chainOver(Value gradient, Value divisor) {
    return gradient.apply(BinaryOp.CHAIN_OVER, divisor);
  }
}
