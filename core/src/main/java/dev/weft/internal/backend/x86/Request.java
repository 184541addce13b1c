package dev.weft.internal.backend.x86;

import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.lang.Accesses;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** What machine code stops for, and has Java do. Its operands lie in the frame's mailbox. */
sealed interface Request {
  /**
   * How an operand lies in its slot: with all its lanes, or as the first lane's value.
   *
   * @param stride what each further lane adds to that
   */
  record Input(int offset, Type type, boolean everyLane, long stride) {
    /** A lane's value as a word. */
    long read(long frame, int lane) {
      long at = frame + offset + (everyLane ? (long) lane * Scalars.size(type) : 0);
      return type.isWide()
          ? Accesses.EVERYTHING.get(ValueLayout.JAVA_LONG_UNALIGNED, at) + lane * stride
          : Accesses.EVERYTHING.get(ValueLayout.JAVA_INT_UNALIGNED, at) + (int) (lane * stride);
    }
  }

  /** The first operand is the number of the item. */
  record Fault(int message, List<Input> inputs) implements Request {}

  /** A function that the JVM computes, so that it has the JVM's last bits. */
  record Function(Op op, Input first, Input last) implements Request {}

  /** {@code FAULT_SEEN} or {@code CLOCK}. */
  record Signal(Op op) implements Request {}
}
