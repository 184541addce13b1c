package dev.weft.internal.compiler.ir;

/** The factors that matrix units take, and what they sum them in. Saved graphs hold the order. */
public enum MatrixFormat {
  F16(Element.I16, Element.F32),
  BF16(Element.I16, Element.F32),
  /** Floats, which a unit may round to 11 bits. */
  TF32(Element.F32, Element.F32),
  F64(Element.F64, Element.F64),
  I8(Element.I8, Element.I32),
  /** Floats with Java's answers, which no unit gives. A CPU still gains from a whole product. */
  F32(Element.F32, Element.F32);

  private final Element factor;
  private final Element sum;

  MatrixFormat(Element factor, Element sum) {
    this.factor = factor;
    this.sum = sum;
  }

  /** That of a {@link Op#MATRIX_PRODUCT}. */
  public static MatrixFormat of(Instruction product) {
    return values()[product.constantOperand(5)];
  }

  @SuppressWarnings("EnumOrdinal") // The preludes and saved graphs have the same order.
  public Constant asOperand() {
    return Constant.of(ordinal());
  }

  public Element factor() {
    return factor;
  }

  public Element sum() {
    return sum;
  }

  /** A factor as it was loaded, in the type of the sums. */
  public Value widen(Builder out, Value stored) {
    return switch (this) {
      case F16 -> out.apply(Op.FLOAT16_TO_FLOAT, stored);
      case BF16 ->
          out.emit(Op.BITCAST, Type.F32, out.apply(Op.SHL, stored, Constant.of(Short.SIZE)));
      default -> stored;
    };
  }

  /** Whether a machine that has matrix units has them for this. */
  public boolean suits(Machine machine) {
    return this != F32 && (!factor.type().isFloating() || machine.has(Feature.WIDE_MATRIX_UNITS));
  }

  public boolean isHalf() {
    return factor == Element.I16;
  }
}
