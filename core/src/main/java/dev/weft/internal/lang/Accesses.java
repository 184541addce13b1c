package dev.weft.internal.lang;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.weft.internal.compiler.ir.Arithmetic;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Type;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The IR's memory operations on host memory. Every ordered access is a volatile one. */
public final class Accesses {
  /** All of the address space, so that an address serves as an offset. */
  public static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final VarHandle INT = JAVA_INT.varHandle();
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private Accesses() {}

  public static long apply(
      Op op, Element element, Order order, MemorySegment memory, long at, long first, long second) {
    boolean wide = element.bytes() == Long.BYTES;
    if (op == Op.LOAD)
      return order == Order.PLAIN ? load(element, memory, at) : loadVolatile(wide, memory, at);
    if (op == Op.COMPARE_AND_EXCHANGE) return compareAndExchange(wide, memory, at, first, second);
    if (op == Op.STORE && order == Order.PLAIN) {
      store(element, memory, at, first);
      return 0;
    }
    while (true) {
      long old = loadVolatile(wide, memory, at);
      if (compareAndExchange(wide, memory, at, old, updated(op, element.type(), old, first)) == old)
        return old;
    }
  }

  /** What a store or an atomic operation leaves in a word that held {@code old}. */
  public static long updated(Op op, Type type, long old, long operand) {
    Op arithmetic = arithmeticOf(op);
    return arithmetic == null ? operand : Arithmetic.apply(arithmetic, type, type, old, operand, 0);
  }

  /** What an atomic operation computes, or null if it just stores. */
  public static @Nullable Op arithmeticOf(Op op) {
    return switch (op) {
      case ATOMIC_ADD -> Op.ADD;
      case ATOMIC_MIN -> Op.MIN;
      case ATOMIC_MAX -> Op.MAX;
      case ATOMIC_AND -> Op.AND;
      case ATOMIC_OR -> Op.OR;
      case ATOMIC_XOR -> Op.XOR;
      default -> null;
    };
  }

  private static long load(Element element, MemorySegment memory, long at) {
    return switch (element) {
      case I8 -> memory.get(JAVA_BYTE, at);
      case I16 -> memory.get(JAVA_SHORT_UNALIGNED, at);
      case U16 -> memory.get(JAVA_CHAR_UNALIGNED, at);
      case I32, F32 -> memory.get(JAVA_INT_UNALIGNED, at);
      case I64, F64 -> memory.get(JAVA_LONG_UNALIGNED, at);
    };
  }

  private static void store(Element element, MemorySegment memory, long at, long word) {
    switch (element) {
      case I8 -> memory.set(JAVA_BYTE, at, (byte) word);
      case I16, U16 -> memory.set(JAVA_SHORT_UNALIGNED, at, (short) word);
      case I32, F32 -> memory.set(JAVA_INT_UNALIGNED, at, (int) word);
      case I64, F64 -> memory.set(JAVA_LONG_UNALIGNED, at, word);
    }
  }

  private static long loadVolatile(boolean wide, MemorySegment memory, long at) {
    return wide ? (long) LONG.getVolatile(memory, at) : (int) INT.getVolatile(memory, at);
  }

  private static long compareAndExchange(
      boolean wide, MemorySegment memory, long at, long expected, long replacement) {
    return wide
        ? (long) LONG.compareAndExchange(memory, at, expected, replacement)
        : (int) INT.compareAndExchange(memory, at, (int) expected, (int) replacement);
  }
}
