package dev.weft.internal.compiler.ir;

/** The factors that matrix units take, and what they sum them in. Saved graphs hold the order. */
public enum MatrixFormat {
  F16(Element.I16, Element.F32),
  BF16(Element.I16, Element.F32),
  /** Floats, which a unit may round to 11 bits. */
  TF32(Element.F32, Element.F32),
  F64(Element.F64, Element.F64),
  I8(Element.I8, Element.I32);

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

  public Constant asOperand() {
    return Constant.of(ordinal());
  }

  public Element factor() {
    return factor;
  }

  public Element sum() {
    return sum;
  }

  public boolean isHalf() {
    return factor == Element.I16;
  }
}
