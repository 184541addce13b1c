package dev.weft.fuzz;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** The types of generated expressions. Only a {@link #MAYBE} is ever null. */
enum Kind {
  BOOLEAN("boolean"),
  BYTE("byte"),
  SHORT("short"),
  CHAR("char"),
  INT("int"),
  LONG("long"),
  FLOAT("float"),
  DOUBLE("double"),
  PAIR("Pair"),
  MAYBE("Pair"),
  NARROW("Narrow"),
  NEST("Nest"),
  SHAPE("Shape"),
  MODE("Mode"),
  BOX("Integer"),
  NUMBER("Number"),
  FUNCTION("IntUnaryOperator"),
  TALLY("Tally");

  static final List<Kind> ALL = List.of(values());
  static final List<Kind> PRIMITIVES = List.copyOf(EnumSet.range(BOOLEAN, DOUBLE));
  static final List<Kind> NUMERIC = PRIMITIVES.subList(1, PRIMITIVES.size());
  static final List<Kind> INTEGRAL = List.of(BYTE, SHORT, CHAR, INT, LONG);

  final String javaType;

  Kind(String javaType) {
    this.javaType = javaType;
  }

  static Kind named(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT));
  }

  static Kind any(Dice dice) {
    if (dice.percent(30)) return dice.among(List.of(INT, INT, LONG, FLOAT, DOUBLE));
    return dice.among(ALL);
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean isPrimitive() {
    return PRIMITIVES.contains(this);
  }
}
