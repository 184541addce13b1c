package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The place of a tile in a matrix, seen along the axis whose stride is one.
 *
 * @param offset of the matrix in its buffer, in bytes
 * @param along the tile's first index on that axis
 * @param line its first index on the other one
 * @param byColumns whether the lines are the matrix's columns
 */
record Window(
    Buffer buffer,
    Value offset,
    Value along,
    Value line,
    Value lineLength,
    Value lines,
    Value lineStride,
    boolean byColumns) {
  /**
   * From the last operands of a load or a store. Null if no axis is known to have a stride of one.
   */
  static @Nullable Window of(TileSite site) {
    Buffer buffer = site.only(Buffer.Space.GLOBAL);
    List<Value> all = site.operation().operands();
    List<Value> w = all.subList(all.size() - 7, all.size());
    if (buffer == null) return null;
    if (w.get(6).equals(Constant.of(1L)))
      return new Window(buffer, w.get(0), w.get(2), w.get(1), w.get(4), w.get(3), w.get(5), false);
    if (w.get(5).equals(Constant.of(1L)))
      return new Window(buffer, w.get(0), w.get(1), w.get(2), w.get(3), w.get(4), w.get(6), true);
    return null;
  }

  /** What a launch must meet for an engine to copy here, or null if no launch can be known to. */
  @Nullable List<Multiples.Condition> conditions(Multiples multiples, int elementBytes) {
    List<Multiples.Condition> conditions = new ArrayList<>();
    return isDescribable()
            && multiples.show(offset, Buffer.ALIGNMENT, conditions)
            && multiples.show(along, Buffer.ALIGNMENT / elementBytes, conditions)
        ? conditions
        : null;
  }

  /** Whether the host can tell an engine of the matrix. */
  boolean isDescribable() {
    return Stream.of(lineLength, lines, lineStride).allMatch(Multiples::isInvariant)
        && roomAfter(offset, TensorMap.MAX_OFFSET) >= 0;
  }

  /** Takes the most that an offset can be from the room, which is negative if it cannot be told. */
  private static long roomAfter(Value offset, long room) {
    if (offset instanceof Constant known) return room - known.bits();
    if (!(offset instanceof Instruction i)) return -1;
    if (i.op() == Op.ADD) return roomAfter(i.operand(1), roomAfter(i.operand(0), room));
    Instruction index = i.op() == Op.MUL ? Instruction.match(i.operand(0), Op.CONVERT) : null;
    return index != null
            && index.operand(0).type() == Type.I32
            && i.operand(1) instanceof Constant bytes
        ? room - bytes.bits() * Integer.MAX_VALUE
        : -1;
  }

  TensorMap map(int elementBytes, int boxBytes, int boxLines, boolean swizzled, boolean optional) {
    return new TensorMap(
        buffer.argument(),
        elementBytes,
        lineLength,
        lines,
        lineStride,
        boxBytes,
        boxLines,
        swizzled,
        !offset.equals(Constant.of(0L)),
        optional);
  }

  /** The offset as the coordinate of a third axis. */
  static Value depth(Builder out, Value offset) {
    return out.convert(
        Type.I32, out.apply(Op.DIVIDE_UNSIGNED, offset, Constant.of((long) Buffer.ALIGNMENT)));
  }

  /** An index as an engine takes it. One that no int holds stays outside the matrix. */
  static Value coordinate(Builder out, Value index) {
    Value limit = Constant.of(TensorMap.MAX_EXTENT);
    return out.convert(
        Type.I32, out.apply(Op.MAX, out.apply(Op.MIN, index, limit), out.apply(Op.NEG, limit)));
  }
}
