package dev.weft.internal.compiler.ir;

import org.jspecify.annotations.Nullable;

/** An SSA value. It may be used wherever its definition dominates, also outside its region. */
public sealed interface Value permits Constant, Value.Argument, Variable, Instruction {
  Type type();

  /** The launch's word number {@code index}: the same for every thread. */
  record Argument(Type type, int index, String name) implements Value {
    // As in Constant.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Argument that
          && index == that.index
          && type == that.type
          && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return ~index;
    }
  }

  /** Whether the value is known before any thread runs. */
  default boolean isLaunchInvariant() {
    return this instanceof Constant || this instanceof Argument;
  }
}
