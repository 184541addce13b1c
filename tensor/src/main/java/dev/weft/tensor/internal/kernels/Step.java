package dev.weft.tensor.internal.kernels;

import static dev.weft.tensor.internal.elements.ElementType.BF16;
import static dev.weft.tensor.internal.elements.ElementType.F16;

import dev.weft.Const;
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
import org.jspecify.annotations.Nullable;

/** One value of a {@link Program}, computed from earlier ones in its registers. */
@Unchecked
public sealed interface Step {
  Object run(Object[] registers);

  /** Roughly its instructions on a GPU. Long ones, and users' functions, count as a thousand. */
  default int cost() {
    return switch (this) {
      case Constant _, Load _, LocateInRun _, LocateInVector _, Cast _, Where _ -> 2;
      case Locate _ -> 6;
      case Unary(UnaryOp op, ElementType type, _) ->
          switch (op) {
            case NEGATE, ABS, SIGN, ROUND, FLOOR, CEIL, NOT, IS_NAN, IS_FINITE -> 2;
            case SQRT, RSQRT, EXP, LOG, LOG1P, SIGMOID, TANH, ERF -> type.bytes() > 4 ? 1000 : 25;
            default -> 1000;
          };
      case Binary(BinaryOp op, ElementType type, _, _) -> cost(op, type);
      case WithScalar(BinaryOp op, ElementType type, _, _) -> cost(op, type);
      case Generate _, Apply _, Combine _ -> 1000;
    };
  }

  private static int cost(BinaryOp op, ElementType type) {
    return switch (op) {
      case DIVIDE, CHAIN_OVER -> 15;
      case POW -> type.widened() == ElementType.F32 ? 80 : 1000;
      case FLOOR_DIVIDE, MOD, REMAINDER, ATAN2, HYPOT -> 1000;
      default -> 2;
    };
  }

  private static long index(Object[] registers, Const<Integer> register) {
    return (Long) registers[register.get()];
  }

  record Constant(Object value) implements Step {
    @Override
    public Object run(Object[] registers) {
      return value;
    }
  }

  record Locate(IndexMap map, Const<Integer> at) implements Step {
    @Override
    public Object run(Object[] registers) {
      return map.position(index(registers, at));
    }
  }

  /** A {@link Locate} of the index, where each run lies at one position or side by side. */
  record LocateInRun(IndexMap map, Const<Integer> length, Const<Boolean> repeats) implements Step {
    static @Nullable LocateInRun of(IndexMap map, int length) {
      Strided runs = map.layout().merged();
      int last = runs.rank() - 1;
      boolean repeats = runs.strides()[last] == 0;
      return (repeats ? runs.shape()[last] : runs.alignedRun()) % length == 0
          ? new LocateInRun(map, Const.of(length), Const.of(repeats))
          : null;
    }

    @Override
    public Object run(Object[] registers) {
      long start = (Long) registers[Program.PLACE];
      long first = map.position(start);
      long offset = (Long) registers[Program.INDEX] - start;
      return repeats.get() ? first : (first & -length.get()) + offset;
    }
  }

  /** A {@link Locate} of a cell, in a layout that repeats along the rows or along the columns. */
  record LocateInVector(long offset, long perMatrix, int stride, Const<Boolean> byRow)
      implements Step {
    static @Nullable LocateInVector of(@Nullable Strided matrices) {
      if (matrices == null) return null;
      long[] strides = matrices.strides();
      boolean byRow = strides[2] == 0;
      long stride = strides[byRow ? 1 : 2];
      return (byRow || strides[1] == 0) && stride == (int) stride
          ? new LocateInVector(matrices.offset(), strides[0], (int) stride, Const.of(byRow))
          : null;
    }

    @Override
    public Object run(Object[] registers) {
      Program.Cell cell = (Program.Cell) registers[Program.PLACE];
      int along = byRow.get() ? cell.row() : cell.column();
      return offset + cell.matrix() * perMatrix + (long) along * stride;
    }
  }

  record Load(ElementType type, DeviceArray<Object> array, Const<Integer> at) implements Step {
    @Override
    public Object run(Object[] registers) {
      return type.fromMemory(array.withKnownAlignment().load(index(registers, at)));
    }
  }

  record Generate(IndexFn<?> element, ElementType type, Const<Integer> at) implements Step {
    @Override
    public Object run(Object[] registers) {
      return rounded(type, element.apply(index(registers, at)));
    }
  }

  record Unary(UnaryOp op, ElementType type, Const<Integer> x) implements Step {
    @Override
    public Object run(Object[] registers) {
      return op.apply(type, registers[x.get()]);
    }
  }

  record Binary(BinaryOp op, ElementType type, Const<Integer> a, Const<Integer> b) implements Step {
    @Override
    public Object run(Object[] registers) {
      return op.apply(type, registers[a.get()], registers[b.get()]);
    }
  }

  record WithScalar(BinaryOp op, ElementType type, Const<Integer> x, Object scalar)
      implements Step {
    @Override
    public Object run(Object[] registers) {
      return op.apply(type, registers[x.get()], scalar);
    }
  }

  record Cast(ElementType from, ElementType to, Const<Integer> x) implements Step {
    @Override
    public Object run(Object[] registers) {
      return to.convert(from, registers[x.get()]);
    }
  }

  record Where(Const<Integer> condition, Const<Integer> a, Const<Integer> b) implements Step {
    @Override
    public Object run(Object[] registers) {
      return (Byte) registers[condition.get()] != 0 ? registers[a.get()] : registers[b.get()];
    }
  }

  record Apply(Fn<Object, ?> function, ElementType type, Const<Integer> x) implements Step {
    @Override
    public Object run(Object[] registers) {
      return rounded(type, function.apply(registers[x.get()]));
    }
  }

  record Combine(
      Fn2<Object, Object, ?> function, ElementType type, Const<Integer> a, Const<Integer> b)
      implements Step {
    @Override
    public Object run(Object[] registers) {
      return rounded(type, function.apply(registers[a.get()], registers[b.get()]));
    }
  }

  /** A function can give any float, of which a store would keep only 16 bits. */
  private static Object rounded(ElementType type, Object value) {
    return type == F16 || type == BF16 ? type.fromDouble((Float) value) : value;
  }
}
