package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.lang.Accesses;
import dev.weft.internal.lang.Memory;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Pointers, and the memory that a kernel lays out for itself. */
final class Buffers {
  private static final int MAX_LOCAL_BYTES = 64 << 10;
  private static final int MAX_SHARED_BYTES = 16 << 20;

  final Buffer control = Buffer.global("control", LaunchWords.CONTROL);
  final Buffer output = Buffer.global("output", LaunchWords.OUTPUT);

  private final Evaluation cx;
  private final Buffer shared = Buffer.shared();
  private final Map<Object, Integer> sharedOffsets = new HashMap<>();
  private final Map<Buffer, Integer> births = new HashMap<>();
  private final Map<Object, Integer> tileNumbers = new HashMap<>();
  private int sharedBytes;

  /** Tiles come after the arrays, where their lowering puts them. */
  private int tileBytes;

  Buffers(Evaluation cx) {
    this.cx = cx;
  }

  static Sym.Instance pointer(Buffer buffer, Value offset) {
    return new Sym.Instance(new Sym.Shape(Memory.class, buffer), List.of(Sym.of(offset)));
  }

  /** A Java array of primitives. */
  static Sym.Instance array(Class<?> type, Buffer buffer, Sym length) {
    return new Sym.Instance(
        new Sym.Shape(type, null), List.of(pointer(buffer, Constant.of(0L)), length));
  }

  int sharedBytes() {
    return sharedBytes + tileBytes;
  }

  /** When a local buffer was made, or -1 for others. */
  int birth(Buffer buffer) {
    return births.getOrDefault(buffer, -1);
  }

  Buffer local(long bytes, boolean zeroed) {
    if (bytes < 0 || bytes > MAX_LOCAL_BYTES)
      throw cx.error(
          "A local array can have 0 to " + MAX_LOCAL_BYTES + " bytes, and this one has " + bytes,
          "Use a device array");
    Buffer buffer = Buffer.local("local", (int) bytes);
    births.put(buffer, cx.births++);
    if (zeroed) cx.out.access(Op.CLEAR, Access.plain(buffer, Element.I64));
    return buffer;
  }

  /** The block's memory for {@code key}. */
  Sym shared(Object key, int bytes) {
    checkShared(bytes);
    int offset =
        sharedOffsets.computeIfAbsent(
            List.of(key, bytes),
            _ -> {
              sharedBytes += Buffer.align(bytes);
              return sharedBytes - Buffer.align(bytes);
            });
    return pointer(shared, Constant.of((long) offset));
  }

  Sym sharedTile(Object key, int rows, int columns, int bytes) {
    checkShared(bytes);
    Integer earlier =
        tileNumbers.putIfAbsent(List.of(key, rows, columns, bytes), tileNumbers.size());
    if (earlier == null) tileBytes += Buffer.align(bytes);
    Value[] operands =
        IntStream.of(
                earlier == null ? tileNumbers.size() - 1 : earlier,
                rows,
                columns,
                Buffer.align(bytes),
                1)
            .mapToObj(Constant::of)
            .toArray(Value[]::new);
    return pointer(shared, cx.out.emit(Op.SHARED_TILE, Type.I64, operands));
  }

  Sym tileMemory(Sym tile) {
    return pointer(shared, cx.out.emit(Op.TILE_OFFSET, Type.I64, offset(tile)));
  }

  private void checkShared(int bytes) {
    if (bytes < 0 || bytes > MAX_SHARED_BYTES - sharedBytes())
      throw cx.error(
          "A block cannot have a shared array of " + bytes + " bytes",
          "Stay within Capabilities.maxSharedBytes()");
  }

  Sym shift(Sym pointer, Value bytes) {
    return forEachTarget(
        pointer,
        (buffer, offset) -> {
          cx.capture.alignment(buffer);
          return pointer(buffer, cx.out.apply(Op.ADD, offset, bytes));
        });
  }

  /** Where a pointer leads within its buffer. */
  Value offset(Sym pointer) {
    return cx.scalar(forEachTarget(pointer, (_, offset) -> Sym.of(offset)));
  }

  Sym isAligned(Sym pointer, int alignment) {
    return forEachTarget(
        pointer,
        (buffer, offset) -> {
          Value address = cx.out.apply(Op.ADD, offset, cx.capture.alignment(buffer));
          return Sym.of(
              cx.out.toInt(
                  cx.out.apply(
                      Op.EQ,
                      cx.out.apply(Op.AND, address, Constant.of(alignment - 1L)),
                      Constant.of(0L))));
        });
  }

  Sym access(
      Op op,
      Sym pointer,
      Element element,
      Order order,
      Reach reach,
      Value index,
      Value... operands) {
    return forEachTarget(
        pointer,
        (buffer, offset) -> {
          if (buffer.space() == Buffer.Space.TABLE) {
            if (op != Op.LOAD)
              throw cx.error(
                  "A kernel cannot assign to the constant table " + buffer.name(),
                  "Assign it to a local variable before the launch, and capture that");
            if (index instanceof Constant known
                && known.bits() >= 0
                && (known.bits() + 1) * element.bytes() <= buffer.bytes()) {
              return Sym.of(
                  new Constant(
                      element.type(),
                      Accesses.apply(
                          op,
                          element,
                          order,
                          MemorySegment.ofArray(buffer.contents()),
                          known.bits() * element.bytes(),
                          0,
                          0)));
            }
          }
          if (buffer.space() == Buffer.Space.LOCAL && order != Order.PLAIN)
            throw cx.error(
                "A local array has no atomic or ordered methods, as no other thread can see it",
                "Use get and set");
          Value[] all = new Value[operands.length + 2];
          all[0] = offset;
          all[1] = cx.out.convert(Type.I64, index);
          System.arraycopy(operands, 0, all, 2, operands.length);
          Value result =
              cx.out.access(
                  op,
                  new Access(
                      buffer,
                      element,
                      order,
                      buffer.space() == Buffer.Space.SHARED ? Reach.BLOCK : reach),
                  all);
          return result.type() == Type.VOID ? Sym.NULL : Sym.of(result);
        });
  }

  private Sym forEachTarget(Sym pointer, BiFunction<Buffer, Value, Sym> action) {
    return cx.forEachOption(
        pointer,
        option -> {
          Sym.Instance target =
              option instanceof Sym.Host host ? cx.capture.expand(host) : (Sym.Instance) option;
          return action.apply(
              (Buffer) Objects.requireNonNull(target.shape().detail()),
              cx.scalar(target.fields().getFirst()));
        });
  }

  /** A value as a {@linkplain Words word}. The conversions fold away against their inverses. */
  Value toWord(Value value) {
    Type type = value.type();
    return cx.out.convert(
        Type.I64,
        type.isFloating()
            ? cx.out.emit(Op.BITCAST, type.isWide() ? Type.I64 : Type.I32, value)
            : value);
  }

  Value fromWord(Type type, Value word) {
    Value bits = cx.out.convert(type.isWide() ? Type.I64 : Type.I32, word);
    return type.isFloating() ? cx.out.emit(Op.BITCAST, type, bits) : bits;
  }
}
