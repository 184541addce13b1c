package dev.weft.tensor.internal.kernels;

import static dev.weft.tensor.internal.elements.ElementType.BF16;
import static dev.weft.tensor.internal.elements.ElementType.F16;

import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.Fn2;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Assigns one register of a {@link Program}, from up to three earlier ones. Whatever can differ
 * between two calls of the same kernel, such as an array, is not here but in the step's argument.
 *
 * @param op what its kind needs to know besides
 * @param a like {@code b} and {@code c}, a register or {@link #NONE}
 */
@Unchecked
public record Step(
    int register, Kind kind, ElementType type, @Nullable Object op, int a, int b, int c) {
  public static final int NONE = -1;

  private static final int LONG = 1000;

  /** What a step does with its argument. */
  public enum Kind {
    CONSTANT,
    /** Takes an {@link IndexMap}. */
    LOCATE,
    /** Likewise, where each aligned run of {@code op} indices lies side by side. */
    LOCATE_RUN,
    /** Likewise, along a row that has one stride: {@code op}, or any if that is null. */
    LOCATE_ROW,
    /** Takes a {@link Vector}, which follows the row of a cell if {@code op} is true. */
    LOCATE_CELL,
    LOAD,
    GENERATE,
    UNARY,
    BINARY,
    WITH_SCALAR,
    /** From the type {@code op}. */
    CAST,
    WHERE,
    APPLY,
    COMBINE,
    /** Takes an {@link Accumulator}. The kernel runs it, as it needs a whole line. */
    REDUCE
  }

  /** The layout of matrices that repeat along their rows or along their columns. */
  record Vector(long offset, long perMatrix, int stride) {
    static @Nullable Vector of(Strided matrices) {
      long[] strides = matrices.strides();
      long stride = strides[strides[2] == 0 ? 1 : 2];
      return (strides[2] == 0 || strides[1] == 0) && stride == (int) stride
          ? new Vector(matrices.offset(), strides[0], (int) stride)
          : null;
    }

    long position(Program.Cell cell, boolean byRow) {
      int along = byRow ? cell.row() : cell.column();
      return offset + cell.matrix() * perMatrix + (long) along * stride;
    }
  }

  public int[] operands() {
    return a == NONE
        ? new int[0]
        : b == NONE ? new int[] {a} : c == NONE ? new int[] {a, b} : new int[] {a, b, c};
  }

  /** Roughly its instructions on a GPU. Long ones, and users' functions, count as a thousand. */
  public int cost() {
    return switch (kind) {
      case CONSTANT, LOAD, LOCATE_RUN, LOCATE_ROW, LOCATE_CELL, CAST, WHERE, REDUCE -> 2;
      case LOCATE -> 6;
      case UNARY ->
          switch ((UnaryOp) operator()) {
            case NEGATE, ABS, SIGN, ROUND, FLOOR, CEIL, NOT, IS_NAN, IS_FINITE -> 2;
            case SQRT, RSQRT, EXP, LOG, LOG1P, SIGMOID, TANH, ERF -> type.bytes() > 4 ? LONG : 25;
            default -> LONG;
          };
      case BINARY, WITH_SCALAR ->
          switch ((BinaryOp) operator()) {
            case DIVIDE, CHAIN_OVER -> 15;
            case POW -> type.widened() == ElementType.F32 ? 80 : LONG;
            case FLOOR_DIVIDE, MOD, REMAINDER, ATAN2, HYPOT -> LONG;
            default -> 2;
          };
      case GENERATE, APPLY, COMBINE -> LONG;
    };
  }

  @SuppressWarnings("unchecked") // As in ElementType.
  Object run(Object[] registers, Object[] arguments) {
    int own = register - Program.INPUTS;
    return switch (kind) {
      case CONSTANT -> arguments[own];
      case LOCATE -> ((IndexMap) arguments[own]).position((Long) registers[a]);
      case LOCATE_RUN -> {
        long start = (Long) registers[b];
        long first = ((IndexMap) arguments[own]).position(start);
        yield (first & -(Integer) operator()) + ((Long) registers[a] - start);
      }
      case LOCATE_ROW -> {
        IndexMap map = (IndexMap) arguments[own];
        long start = (Long) registers[b];
        long stride = op instanceof Integer known ? known : map.lastStride();
        yield map.position(start) + ((Long) registers[a] - start) * stride;
      }
      case LOCATE_CELL ->
          ((Vector) arguments[own]).position((Program.Cell) registers[a], (Boolean) operator());
      case LOAD ->
          type.fromMemory(
              ((DeviceArray<?>) arguments[own]).withKnownAlignment().load((Long) registers[a]));
      case GENERATE -> rounded(((IndexFn<?>) arguments[own]).apply((Long) registers[a]));
      case UNARY -> ((UnaryOp) operator()).apply(type, registers[a]);
      case BINARY -> ((BinaryOp) operator()).apply(type, registers[a], registers[b]);
      case WITH_SCALAR -> ((BinaryOp) operator()).apply(type, registers[a], arguments[own]);
      case CAST -> type.convert((ElementType) operator(), registers[a]);
      case WHERE -> (Byte) registers[a] != 0 ? registers[b] : registers[c];
      case APPLY -> rounded(((Fn<Object, ?>) arguments[own]).apply(registers[a]));
      case COMBINE ->
          rounded(((Fn2<Object, Object, ?>) arguments[own]).apply(registers[a], registers[b]));
      case REDUCE -> throw new IllegalStateException("A reduction needs a whole line");
    };
  }

  private Object operator() {
    return Objects.requireNonNull(op);
  }

  /** A function can give any float, of which a store would keep only 16 bits. */
  private Object rounded(Object value) {
    return type == F16 || type == BF16 ? type.fromDouble((Float) value) : value;
  }

  // Every call compares its steps, and a record's own methods are slow until HotSpot compiles them.

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Step that
        && register == that.register
        && kind == that.kind
        && type == that.type
        && Objects.equals(op, that.op)
        && a == that.a
        && b == that.b
        && c == that.c;
  }

  @Override
  public int hashCode() {
    return (kind.hashCode() + type.hashCode() + Objects.hashCode(op)) * 31
        + (a << 16)
        + (b << 8)
        + c;
  }
}
