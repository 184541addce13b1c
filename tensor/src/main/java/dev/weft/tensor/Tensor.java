package dev.weft.tensor;

import dev.weft.Complex128;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.DoubleFn;
import dev.weft.FloatFn;
import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.ops.HostData;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An array of numbers with up to 8 axes on a device, with NumPy's rules for broadcasting, negative
 * axes and types.
 *
 * {@snippet :
 * Tensor x = Tensor.of(device, new float[] {1, 2, 3, 4, 5, 6}, 2, 3);
 * Tensor centred = x.subtract(x.mean(0));
 * float[] norms = centred.multiply(centred).sum(-1).sqrt().toFloatArray();
 * }
 *
 * <p>Element-wise operations, casts, views and gathers are lazy: they become part of the kernel
 * that first needs their result. That never shows in the values. A result is what its operands were
 * when it was made, even if it is a view and they are written or closed later.
 *
 * <p>A tensor is freed like an array: by {@link #close}, by a {@link Scope}, or at last by the
 * garbage collector. Any thread may use it. A mismatch of shapes, types or devices throws {@link
 * IllegalArgumentException} at the call. The {@linkplain dev.weft.tensor package} states who owns
 * results and which calls wait.
 *
 * <p>The operators from {@link #add} to {@link #xor} work element by element. Two tensors are
 * broadcast to one shape and {@linkplain ScalarType#promote promoted} to one type. A {@link Number}
 * takes this tensor's type, or f64 if it is a fraction beside integers; an integer that does not
 * fit is refused, except in comparisons and quotients. Comparisons give booleans, and complex
 * numbers have no order.
 *
 * <p>A reduction such as {@link #sum} removes the axes that it combines. It computes a lazy operand
 * as it reads it, and can share a kernel with what uses its result.
 */
public final class Tensor implements Scoped {
  final Value value;

  Tensor(Value value) {
    this.value = value;
    value.handOver();
  }

  /** The result of a user's function. */
  static Tensor calling(Value value) {
    value.identity().markUnguarded();
    return new Tensor(value);
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, float[] values, long... shape) {
    return new Tensor(
        HostData.upload(device, ElementType.F32, MemorySegment.ofArray(values), shape));
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, double[] values, long... shape) {
    return new Tensor(
        HostData.upload(device, ElementType.F64, MemorySegment.ofArray(values), shape));
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, byte[] values, long... shape) {
    return new Tensor(
        HostData.upload(device, ElementType.I8, MemorySegment.ofArray(values), shape));
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, short[] values, long... shape) {
    return new Tensor(
        HostData.upload(device, ElementType.I16, MemorySegment.ofArray(values), shape));
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, int[] values, long... shape) {
    return new Tensor(
        HostData.upload(device, ElementType.I32, MemorySegment.ofArray(values), shape));
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, long[] values, long... shape) {
    return new Tensor(
        HostData.upload(device, ElementType.I64, MemorySegment.ofArray(values), shape));
  }

  /**
   * A copy of the values in row-major order, as a vector if no shape is given.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public static Tensor of(Device device, boolean[] values, long... shape) {
    byte[] bytes = new byte[values.length];
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (values[i] ? 1 : 0);
    return of(device, ScalarType.BOOL, MemorySegment.ofArray(bytes), shape);
  }

  /**
   * A copy of elements of any type, from their bytes in the host's byte order. It is a vector if no
   * shape is given.
   *
   * @throws IllegalArgumentException if the shape needs another number of bytes
   */
  public static Tensor of(Device device, ScalarType type, MemorySegment bytes, long... shape) {
    return new Tensor(HostData.upload(device, type.element, bytes, shape));
  }

  /**
   * A tensor over the memory of a kernel's array or view, without a copy. Each sees what is written
   * through the other, and each is closed on its own.
   *
   * @throws IllegalArgumentException if the array holds records
   */
  public static Tensor of(DeviceArray<?> array) {
    return new Tensor(Value.of(array));
  }

  /**
   * Like {@link #of(DeviceArray)}, for an array that holds booleans or unsigned integers.
   *
   * @throws IllegalArgumentException if the array is not of the type's {@link ScalarType#storage}
   */
  public static Tensor of(DeviceArray<?> array, ScalarType type) {
    return new Tensor(Value.of(array, type.element));
  }

  /**
   * Evaluates tensors together, so that those of one size share a kernel and their common parts.
   */
  public static void evalAll(Tensor... tensors) {
    Value.evalAll(values(tensors));
  }

  /** The device that it is on. */
  public Device device() {
    return value.device();
  }

  /** The type of the elements. */
  public ScalarType type() {
    return ScalarType.of(value.type());
  }

  /** The lengths of the axes, in a new array. */
  public long[] shape() {
    return value.shape();
  }

  /** The number of axes. */
  public int rank() {
    return value.rank();
  }

  /** The length of one axis. */
  public long extent(int axis) {
    return value.extent(axis);
  }

  /** The number of elements, which is 1 for a tensor without axes. */
  public long size() {
    return value.size();
  }

  /** Gives it memory with its elements if it is lazy, without waiting. Returns this tensor. */
  public Tensor eval() {
    value.eval();
    return this;
  }

  /** Whether its elements are in memory. */
  public boolean isEvaluated() {
    return value.isEvaluated();
  }

  /**
   * Evaluates it, and gives its memory to kernels without a copy. What they write shows in this
   * tensor, but not in those made from it earlier. The array is closed with the tensor.
   */
  public DeviceArray<?> array() {
    return value.array();
  }

  /**
   * Like {@link #array()}, for generic code that expects this {@link ScalarType#storage}.
   *
   * @throws IllegalArgumentException if the tensor has another storage type
   */
  public <T> DeviceArray<T> array(DType<T> storage) {
    return value.array(storage);
  }

  /**
   * Waits for the device, and gives the elements cast to {@code float}, in row-major order.
   *
   * @throws IllegalStateException if there are too many for a Java array
   */
  public float[] toFloatArray() {
    float[] values = new float[HostData.javaLength(value)];
    HostData.download(value, ElementType.F32, MemorySegment.ofArray(values));
    return values;
  }

  /**
   * Waits for the device, and gives the elements cast to {@code double}, in row-major order.
   *
   * @throws IllegalStateException if there are too many for a Java array
   */
  public double[] toDoubleArray() {
    double[] values = new double[HostData.javaLength(value)];
    HostData.download(value, ElementType.F64, MemorySegment.ofArray(values));
    return values;
  }

  /**
   * Waits for the device, and gives the elements cast to {@code int}, in row-major order.
   *
   * @throws IllegalStateException if there are too many for a Java array
   */
  public int[] toIntArray() {
    int[] values = new int[HostData.javaLength(value)];
    HostData.download(value, ElementType.I32, MemorySegment.ofArray(values));
    return values;
  }

  /**
   * Waits for the device, and gives the elements cast to {@code long}, in row-major order.
   *
   * @throws IllegalStateException if there are too many for a Java array
   */
  public long[] toLongArray() {
    long[] values = new long[HostData.javaLength(value)];
    HostData.download(value, ElementType.I64, MemorySegment.ofArray(values));
    return values;
  }

  /**
   * Waits for the device, and gives whether each element is not zero, in row-major order.
   *
   * @throws IllegalStateException if there are too many for a Java array
   */
  public boolean[] toBooleanArray() {
    byte[] bytes = new byte[HostData.javaLength(value)];
    HostData.download(value, ElementType.BOOL, MemorySegment.ofArray(bytes));
    boolean[] values = new boolean[bytes.length];
    for (int i = 0; i < bytes.length; i++) values[i] = bytes[i] != 0;
    return values;
  }

  /**
   * Waits for the device, and gives the elements as complex numbers, in row-major order.
   *
   * @throws IllegalStateException if there are too many for a Java array
   */
  public Complex128[] toComplexArray() {
    return Stream.of(HostData.elements(value))
        .map(value.type()::toComplex)
        .toArray(Complex128[]::new);
  }

  /**
   * Waits for the device, and copies out the elements' bytes in row-major order.
   *
   * @param target has exactly {@link #size} times {@link ScalarType#bytes} bytes
   */
  public void copyInto(MemorySegment target) {
    value.copyInto(target);
  }

  /**
   * Waits for the device, and gives the only element, or its real part.
   *
   * @throws IllegalArgumentException unless there is exactly one element
   */
  public double doubleValue() {
    return value.type().toDouble(HostData.only(value));
  }

  /**
   * Waits for the device, and gives the only element, cast to {@code long}.
   *
   * @throws IllegalArgumentException unless there is exactly one element
   */
  public long longValue() {
    return value.longValue();
  }

  /**
   * Waits for the device, and gives whether the only element is not zero.
   *
   * @throws IllegalArgumentException unless there is exactly one element
   */
  public boolean booleanValue() {
    return value.booleanValue();
  }

  /** A tensor with the present elements, which takes memory only once either is written. */
  public Tensor copy() {
    return new Tensor(value.copy());
  }

  /**
   * An evaluated copy on a device.
   *
   * @throws IllegalStateException if that is another device and a tape tracks this tensor
   */
  public Tensor copyTo(Device target) {
    return new Tensor(value.copyTo(target));
  }

  /** The elements converted as by Java's casts. A complex number gives its real part. */
  public Tensor cast(ScalarType type) {
    return new Tensor(value.cast(type.element));
  }

  /**
   * A number as a tensor without axes, in the type that it takes beside this one, for the left of
   * an operator: {@code x.scalar(1).subtract(x)}.
   */
  public Tensor scalar(Number number) {
    return new Tensor(value.scalar(number));
  }

  /** {@code this + other}. */
  public Tensor add(Tensor other) {
    return apply(BinaryOp.ADD, other);
  }

  /** {@code this + other}. */
  public Tensor add(Number other) {
    return apply(BinaryOp.ADD, other);
  }

  /** {@code this - other}. */
  public Tensor subtract(Tensor other) {
    return apply(BinaryOp.SUBTRACT, other);
  }

  /** {@code this - other}. */
  public Tensor subtract(Number other) {
    return apply(BinaryOp.SUBTRACT, other);
  }

  /** {@code this * other}, element by element. The matrix product is {@link #matmul}. */
  public Tensor multiply(Tensor other) {
    return apply(BinaryOp.MULTIPLY, other);
  }

  /** {@code this * other}, element by element. The matrix product is {@link #matmul}. */
  public Tensor multiply(Number other) {
    return apply(BinaryOp.MULTIPLY, other);
  }

  /** {@code this / other}, which is f64 for integers. */
  public Tensor divide(Tensor other) {
    return apply(BinaryOp.DIVIDE, other);
  }

  /** {@code this / other}, which is f64 for integers. */
  public Tensor divide(Number other) {
    return apply(BinaryOp.DIVIDE, other);
  }

  /**
   * This to the power {@code other}. An integer to a negative integer power is a fault, with {@link
   * ArithmeticException}.
   */
  public Tensor pow(Tensor other) {
    return apply(BinaryOp.POW, other);
  }

  /**
   * This to the power {@code other}. An integer to a negative integer power is a fault, with {@link
   * ArithmeticException}.
   */
  public Tensor pow(Number other) {
    return apply(BinaryOp.POW, other);
  }

  /** The lesser of the two, or NaN if either is. */
  public Tensor minimum(Tensor other) {
    return apply(BinaryOp.MINIMUM, other);
  }

  /** The lesser of the two, or NaN if either is. */
  public Tensor minimum(Number other) {
    return apply(BinaryOp.MINIMUM, other);
  }

  /** The greater of the two, or NaN if either is. */
  public Tensor maximum(Tensor other) {
    return apply(BinaryOp.MAXIMUM, other);
  }

  /** The greater of the two, or NaN if either is. */
  public Tensor maximum(Number other) {
    return apply(BinaryOp.MAXIMUM, other);
  }

  /** {@code this == other}. */
  public Tensor equalTo(Tensor other) {
    return apply(BinaryOp.EQUAL, other);
  }

  /** {@code this == other}. */
  public Tensor equalTo(Number other) {
    return apply(BinaryOp.EQUAL, other);
  }

  /** {@code this != other}. */
  public Tensor notEqualTo(Tensor other) {
    return apply(BinaryOp.NOT_EQUAL, other);
  }

  /** {@code this != other}. */
  public Tensor notEqualTo(Number other) {
    return apply(BinaryOp.NOT_EQUAL, other);
  }

  /** {@code this < other}. */
  public Tensor less(Tensor other) {
    return apply(BinaryOp.LESS, other);
  }

  /** {@code this < other}. */
  public Tensor less(Number other) {
    return apply(BinaryOp.LESS, other);
  }

  /** {@code this <= other}. */
  public Tensor lessOrEqual(Tensor other) {
    return apply(BinaryOp.LESS_OR_EQUAL, other);
  }

  /** {@code this <= other}. */
  public Tensor lessOrEqual(Number other) {
    return apply(BinaryOp.LESS_OR_EQUAL, other);
  }

  /** {@code this > other}. */
  public Tensor greater(Tensor other) {
    return apply(BinaryOp.GREATER, other);
  }

  /** {@code this > other}. */
  public Tensor greater(Number other) {
    return apply(BinaryOp.GREATER, other);
  }

  /** {@code this >= other}. */
  public Tensor greaterOrEqual(Tensor other) {
    return apply(BinaryOp.GREATER_OR_EQUAL, other);
  }

  /** {@code this >= other}. */
  public Tensor greaterOrEqual(Number other) {
    return apply(BinaryOp.GREATER_OR_EQUAL, other);
  }

  /** The bitwise and of booleans or integers. */
  public Tensor and(Tensor other) {
    return apply(BinaryOp.AND, other);
  }

  /** The bitwise and of booleans or integers. */
  public Tensor and(Number other) {
    return apply(BinaryOp.AND, other);
  }

  /** The bitwise or of booleans or integers. */
  public Tensor or(Tensor other) {
    return apply(BinaryOp.OR, other);
  }

  /** The bitwise or of booleans or integers. */
  public Tensor or(Number other) {
    return apply(BinaryOp.OR, other);
  }

  /** The exclusive or of booleans or integers. */
  public Tensor xor(Tensor other) {
    return apply(BinaryOp.XOR, other);
  }

  /** The exclusive or of booleans or integers. */
  public Tensor xor(Number other) {
    return apply(BinaryOp.XOR, other);
  }

  /** The opposite of booleans, or the complement of integers. */
  public Tensor not() {
    return apply(UnaryOp.NOT);
  }

  /** {@code -this}, for any type but booleans. */
  public Tensor negate() {
    return apply(UnaryOp.NEGATE);
  }

  /** The magnitude, which is real. */
  public Tensor abs() {
    return apply(UnaryOp.ABS);
  }

  /** The square root of each element. Integers become floats as in {@link Elementwise}. */
  public Tensor sqrt() {
    return apply(UnaryOp.SQRT);
  }

  /** The exponential of each element. Integers become floats as in {@link Elementwise}. */
  public Tensor exp() {
    return apply(UnaryOp.EXP);
  }

  /** The natural logarithm of each element. Integers become floats as in {@link Elementwise}. */
  public Tensor log() {
    return apply(UnaryOp.LOG);
  }

  /**
   * A function of each element as f32, which is compiled into the same kernel as the operations
   * around it. For other types, see {@link #mapDouble} and {@link Elementwise#map}.
   *
   * @throws IllegalArgumentException for f64 and complex numbers. An integer that f32 would round
   *     is a kernel's fault
   */
  public Tensor map(FloatFn function) {
    Objects.requireNonNull(function, "function");
    return Elementwise.map(this, DType.F32, DType.F32, x -> function.apply(x));
  }

  /** Like {@link #map}, in f64. */
  public Tensor mapDouble(DoubleFn function) {
    Objects.requireNonNull(function, "function");
    return Elementwise.map(this, DType.F64, DType.F64, x -> function.apply(x));
  }

  /**
   * The same elements in row-major order, in another shape. One length may be -1, which stands for
   * what remains.
   *
   * @throws IllegalArgumentException if the shape has another number of elements
   */
  public Tensor reshape(long... shape) {
    return new Tensor(value.reshape(shape));
  }

  /** The elements as a vector. */
  public Tensor flatten() {
    return new Tensor(value.flatten());
  }

  /**
   * The same elements with the axes reordered: axis i of the result is {@code axes[i]} of this
   * tensor. If no axis is given, their order is reversed.
   */
  public Tensor transpose(int... axes) {
    return new Tensor(value.transpose(axes));
  }

  /** This tensor in a larger shape, repeated along new first axes and along those of length 1. */
  public Tensor broadcastTo(long... shape) {
    return new Tensor(value.broadcastTo(shape));
  }

  /** With a new axis of length 1 at this position of the result. */
  public Tensor expandDims(int axis) {
    return new Tensor(value.expandDims(axis));
  }

  /** Without these axes of length 1, or without all such axes if none is given. */
  public Tensor squeeze(int... axes) {
    return new Tensor(value.squeeze(axes));
  }

  /**
   * The part at one position of each of the first axes.
   *
   * @throws IndexOutOfBoundsException if a position is out of range
   */
  public Tensor get(long... positions) {
    return get(LongStream.of(positions).mapToObj(Index::at).toArray(Index[]::new));
  }

  /**
   * The part that NumPy's {@code x[indices]} gives. See {@link Index}.
   *
   * @throws IndexOutOfBoundsException if a position given as a {@code long} is out of range
   */
  public Tensor get(Index... indices) {
    return new Tensor(value.get(Index.subscripts(indices)));
  }

  /**
   * Writes to a part of this tensor, or to all of it if there is no index. The source is cast to
   * this type, and broadcast to the shape that {@link #get(Index...)} would give. If several
   * elements go to one place, any one of them is kept. Tensors that were made from this one earlier
   * keep their values.
   *
   * @throws IndexOutOfBoundsException if a position given as a {@code long} is out of range
   * @throws IllegalStateException if a tape tracks either tensor
   */
  public void set(Tensor source, Index... indices) {
    value.set(source.value, Index.subscripts(indices));
  }

  /** Like {@link #set(Tensor, Index...)}. */
  public void set(Number number, Index... indices) {
    try (Tensor constant = Tensors.full(device(), type(), number)) {
      set(constant, indices);
    }
  }

  /**
   * The sum over these axes, or over all if none is given. Booleans and integers give 64-bit
   * integers.
   */
  public Tensor sum(int... axes) {
    return new Tensor(value.sum(axes));
  }

  /** The product over these axes, or over all if none is given. */
  public Tensor product(int... axes) {
    return new Tensor(value.product(axes));
  }

  /**
   * The least element, or any NaN, over these axes, or over all if none is given.
   *
   * @throws IllegalArgumentException if those axes have no element
   */
  public Tensor min(int... axes) {
    return new Tensor(value.min(axes));
  }

  /**
   * The greatest element, or any NaN, over these axes, or over all if none is given.
   *
   * @throws IllegalArgumentException if those axes have no element
   */
  public Tensor max(int... axes) {
    return new Tensor(value.max(axes));
  }

  /**
   * A reduction whose axes stay in the result with length 1, so that it broadcasts against this
   * tensor: {@code x.subtract(x.keepingAxes(Tensor::mean, -1))}. Giving no axes means all of them.
   *
   * @param reduction is called with this tensor and the axes. It may put new axes first, as {@link
   *     Statistics#quantiles} does
   * @throws IllegalArgumentException if its result does not end in the other axes
   */
  public Tensor keepingAxes(BiFunction<Tensor, int[], Tensor> reduction, int... axes) {
    return new Tensor(
        Results.scoped(() -> Views.withAxesKept(reduction.apply(this, axes).value, value, axes)));
  }

  /** Whether no element is zero, over these axes, or over all if none is given. */
  public Tensor all(int... axes) {
    return new Tensor(value.all(axes));
  }

  /** Whether some element is not zero, over these axes, or over all if none is given. */
  public Tensor any(int... axes) {
    return new Tensor(value.reduce(Reduction.ANY, axes));
  }

  /** The mean over these axes, or over all if none is given. It is f64 for integers. */
  public Tensor mean(int... axes) {
    return Statistics.mean(this, axes);
  }

  /** The matrix product. See {@link Products#matmul}. */
  public Tensor matmul(Tensor other) {
    return Products.matmul(this, other);
  }

  /**
   * Lets it outlive the scope that holds it, by handing it to the one around that.
   *
   * @return this tensor
   * @throws IllegalStateException if it is closed
   */
  @Override
  public Tensor keep() {
    value.keep();
    return this;
  }

  /**
   * Frees its memory, once the lazy tensors that were made from it no longer need that. It does not
   * wait, and a second call does nothing.
   */
  @Override
  public void close() {
    value.close();
  }

  /**
   * The type, the shape and the elements, of which a large tensor shows those near its corners. It
   * waits for the device.
   */
  @Override
  public String toString() {
    return value.toString();
  }

  static Value[] values(Tensor... tensors) {
    Value[] values = new Value[tensors.length];
    for (int i = 0; i < values.length; i++) values[i] = tensors[i].value;
    return values;
  }

  Tensor apply(UnaryOp op) {
    return new Tensor(value.apply(op));
  }

  Tensor apply(BinaryOp op, Tensor other) {
    return new Tensor(value.apply(op, other.value));
  }

  private Tensor apply(BinaryOp op, Number other) {
    return new Tensor(value.apply(op, other));
  }
}
