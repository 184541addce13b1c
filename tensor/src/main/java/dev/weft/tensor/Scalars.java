package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I64;
import static dev.weft.tensor.ScalarType.U64;

import java.math.BigInteger;

/** Java's numbers as elements. Like Python's in NumPy, they take the type of the tensor. */
final class Scalars {
  private Scalars() {}

  static ScalarType typeBeside(ScalarType tensor, Number value) {
    if (!isWhole(value)) return tensor.fractional();
    return tensor == BOOL ? I64 : tensor;
  }

  static ScalarType widestFor(Number value) {
    return fits(I64, value) ? I64 : fits(U64, value) ? U64 : F64;
  }

  static boolean fits(ScalarType type, Number value) {
    if (!type.isInteger() || !isWhole(value)) return true;
    if (value instanceof BigInteger big && big.bitLength() >= Long.SIZE)
      return type == U64 && big.signum() > 0 && big.bitLength() == Long.SIZE;
    long whole = value.longValue();
    return type.toLong(type.fromLong(whole)) == whole && (whole >= 0 || !type.isUnsigned());
  }

  static Object element(ScalarType type, Number value) {
    if (!fits(type, value))
      throw new IllegalArgumentException(
          value + " does not fit " + type + ". Cast the tensor to a wider type first");
    return isWhole(value) && type.isInteger()
        ? type.fromLong(value.longValue())
        : type.fromDouble(value.doubleValue());
  }

  private static boolean isWhole(Number value) {
    return value instanceof Integer
        || value instanceof Long
        || value instanceof Short
        || value instanceof Byte
        || value instanceof BigInteger;
  }
}
