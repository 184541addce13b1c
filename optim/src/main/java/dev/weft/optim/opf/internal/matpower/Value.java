package dev.weft.optim.opf.internal.matpower;

/** What a MATLAB expression gives. */
sealed interface Value permits Matrix, Struct, Value.Text, Value.Opaque {
  record Text(String text) implements Value {}

  /** A cell array or a matrix of characters. It can be stored, and nothing else. */
  record Opaque() implements Value {}

  default Matrix numbers() {
    if (this instanceof Matrix matrix) return matrix;
    throw new Refusal("Expected numbers, but found text, a cell array or a struct");
  }
}
