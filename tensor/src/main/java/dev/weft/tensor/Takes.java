package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.I8;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The types that a function takes, and what it converts them to first. */
enum Takes {
  ANY("any type"),
  NUMBERS("numbers"),
  REALS("real numbers or booleans"),
  BITS("integers or booleans"),
  INTEGERS("integers"),
  /** Booleans become bytes. */
  ARITHMETIC("any type"),
  REAL_ARITHMETIC("real numbers"),
  /** Integers become f64. */
  FRACTIONS("any type"),
  /** Integers become the narrowest float that holds them. */
  INEXACT("any type"),
  FLOATS("real numbers");

  private final String description;

  Takes(String description) {
    this.description = description;
  }

  /** The type that a function computes in, given the common type of its operands. */
  ScalarType operandType(Object function, ScalarType common, Tensor... operands) {
    if (!accepts(common))
      throw new IllegalArgumentException(
          nameOf(function)
              + " takes "
              + description
              + ", not "
              + Stream.of(operands).map(Tensor::signature).collect(Collectors.joining(" and ")));
    return converted(common);
  }

  /** Text as it is, and a constant such as {@code LOG_GAMMA} as the method that users call. */
  static String nameOf(Object function) {
    if (!(function instanceof Enum<?> constant)) return function.toString();
    return Pattern.compile("_(.)")
        .matcher(constant.name().toLowerCase(Locale.ROOT))
        .replaceAll(word -> word.group(1).toUpperCase(Locale.ROOT));
  }

  /** Whether a function computes in this type as it is. */
  boolean keeps(ScalarType type) {
    return accepts(type) && converted(type) == type;
  }

  private ScalarType converted(ScalarType type) {
    return switch (this) {
      case ANY, NUMBERS, REALS, BITS -> type;
      case INTEGERS, ARITHMETIC, REAL_ARITHMETIC -> type == BOOL ? I8 : type;
      case FRACTIONS -> type.fractional();
      case INEXACT, FLOATS -> type.inexact();
    };
  }

  void require(Object function, Tensor x) {
    operandType(function, x.type(), x);
  }

  private boolean accepts(ScalarType type) {
    return switch (this) {
      case ANY, ARITHMETIC, FRACTIONS, INEXACT -> true;
      case NUMBERS -> type != BOOL;
      case REALS, REAL_ARITHMETIC, FLOATS -> !type.isComplex();
      case BITS, INTEGERS -> type.isExact();
    };
  }
}
