package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;

/** A {@code double} of the IR, for writing formulas. */
record Real(Builder out, Value value) {
  Real number(double number) {
    return new Real(out, Constant.ofBox(number));
  }

  Real apply(Op op) {
    return new Real(out, out.apply(op, value));
  }

  Real plus(Real other) {
    return apply(Op.ADD, other);
  }

  Real plus(double number) {
    return plus(number(number));
  }

  Real minus(Real other) {
    return apply(Op.SUB, other);
  }

  Real times(Real other) {
    return apply(Op.MUL, other);
  }

  Real times(double number) {
    return times(number(number));
  }

  Real over(Real other) {
    return apply(Op.DIV, other);
  }

  /** This times a factor plus a term, rounded once. */
  Real fma(Real factor, Real term) {
    return new Real(out, out.apply(Op.FMA, value, factor.value, term.value));
  }

  Real fma(double factor, Real term) {
    return fma(number(factor), term);
  }

  Real polynomial(double[] ascending) {
    Real sum = number(ascending[ascending.length - 1]);
    for (int power = ascending.length - 2; power >= 0; power--)
      sum = sum.fma(this, number(ascending[power]));
    return sum;
  }

  Value isBelow(Real other) {
    return out.apply(Op.LT, value, other.value);
  }

  Value isBelow(double limit) {
    return isBelow(number(limit));
  }

  Value isAbove(double limit) {
    return number(limit).isBelow(this);
  }

  Value isZero() {
    return out.apply(Op.EQ, value, number(0).value);
  }

  /** This where the condition holds, and else the other. */
  Real where(Value condition, Real otherwise) {
    return new Real(out, out.apply(Op.SELECT, condition, value, otherwise.value));
  }

  Value bits() {
    return out.emit(Op.BITCAST, Type.I64, value);
  }

  Real ofBits(Value bits) {
    return new Real(out, out.emit(Op.BITCAST, Type.F64, bits));
  }

  /** Negated if the highest of these bits is set. */
  Real flippedBy(Value bits) {
    Value sign = out.apply(Op.AND, bits, Constant.of(Long.MIN_VALUE));
    return ofBits(out.apply(Op.XOR, bits(), sign));
  }

  private Real apply(Op op, Real other) {
    return new Real(out, out.apply(op, value, other.value));
  }
}
