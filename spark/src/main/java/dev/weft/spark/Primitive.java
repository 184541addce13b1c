package dev.weft.spark;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.DType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** An element type as a constant, which unlike a {@link DType} can be sent to an executor. */
enum Primitive {
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  DType<?> type() {
    return switch (this) {
      case INT -> DType.I32;
      case LONG -> DType.I64;
      case FLOAT -> DType.F32;
      case DOUBLE -> DType.F64;
    };
  }

  ValueLayout layout() {
    return switch (this) {
      case INT -> JAVA_INT;
      case LONG -> JAVA_LONG;
      case FLOAT -> JAVA_FLOAT;
      case DOUBLE -> JAVA_DOUBLE;
    };
  }

  Number get(MemorySegment elements, long index) {
    return switch (this) {
      case INT -> elements.getAtIndex(JAVA_INT, index);
      case LONG -> elements.getAtIndex(JAVA_LONG, index);
      case FLOAT -> elements.getAtIndex(JAVA_FLOAT, index);
      case DOUBLE -> elements.getAtIndex(JAVA_DOUBLE, index);
    };
  }

  void set(MemorySegment elements, long index, Number value) {
    switch (this) {
      case INT -> elements.setAtIndex(JAVA_INT, index, (Integer) value);
      case LONG -> elements.setAtIndex(JAVA_LONG, index, (Long) value);
      case FLOAT -> elements.setAtIndex(JAVA_FLOAT, index, (Float) value);
      case DOUBLE -> elements.setAtIndex(JAVA_DOUBLE, index, (Double) value);
    }
  }
}
