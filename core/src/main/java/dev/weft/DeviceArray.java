package dev.weft;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.lang.Transparent;
import dev.weft.internal.runtime.Handle;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * An array in a device's memory, with a shape of up to 8 axes in row-major order.
 *
 * <p>One index counts the elements in that order, whatever the shape; two or three name a place in
 * an array of that rank. Elements can be read and written on the host too, but there each access
 * waits for the device: use {@code toArray} and {@code copyFrom} for more than a few.
 *
 * <p>A view shares the memory of its array, and can be taken inside a kernel. Closing any view
 * closes them all. A new array, a copy too, belongs to the calling thread's {@link Scope}; see
 * {@link Scoped}.
 *
 * <p>Making, filling and copying on one device queue their work and do not wait for it. Whatever
 * brings elements to the host waits for the work that writes them, and throws that work's fault.
 * Any thread may use an array.
 *
 * <p>An index outside its axis throws {@link IndexOutOfBoundsException}, shapes or types that do
 * not fit throw {@link IllegalArgumentException}, use after {@link #close} throws {@link
 * IllegalStateException}, and an allocation that does not fit throws {@link
 * OutOfDeviceMemoryException}.
 *
 * @param <T> the type of an element in generic code
 */
@Transparent
public abstract class DeviceArray<T> implements Scoped {
  final DType<T> type;
  final Memory memory;
  final Layout layout;
  final Reach reach;

  DeviceArray(DType<T> type, Memory memory, Layout layout, Reach reach) {
    this.type = type;
    this.memory = memory;
    this.layout = layout;
    this.reach = reach;
  }

  /**
   * A new array whose bytes are all zero.
   *
   * @throws OutOfDeviceMemoryException if it does not fit
   */
  public static <T> DeviceArray<T> zeros(Device device, DType<T> type, long... shape) {
    return Copies.zero(Copies.allocate(device, type, shape, false));
  }

  /** A new array with arbitrary contents, for a kernel that writes all of it. */
  public static <T> DeviceArray<T> uninitialized(Device device, DType<T> type, long... shape) {
    return Copies.allocate(device, type, shape, false);
  }

  /**
   * A zeroed array in the host's memory that the device's kernels can use directly, and that copies
   * reach at full speed. On the host its ordered and atomic methods do not wait for the device.
   */
  public static <T> DeviceArray<T> pinned(Device device, DType<T> type, long... shape) {
    return Copies.pinned(device, type, shape);
  }

  /**
   * An array over memory of the device that other code owns, and keeps valid for as long as work
   * uses it. Weft orders only its own work on it, through the array that this returns.
   */
  public static <T> DeviceArray<T> wrap(Device device, DType<T> type, long address, long... shape) {
    Intrinsics.hostOnly();
    Layout layout = Layout.of(shape);
    if (address == 0 || address % type.alignment != 0)
      throw new IllegalArgumentException(
          "0x" + Long.toHexString(address) + " is not an address of " + type + " elements");
    return Copies.over(
        device.runtime.wrap(address, layout.length() * type.bytes()), type, layout, Reach.DEVICE);
  }

  /** The type of the elements. */
  public final DType<T> type() {
    return type;
  }

  /** The device that it is on. */
  public final Device device() {
    return (Device) handle().identity().device().facade();
  }

  /** The number of elements. */
  public final long length() {
    return layout.length();
  }

  /** The number of axes. */
  public final int rank() {
    return Axis.count(layout.axes);
  }

  /** The length of one axis. */
  public final long extent(int axis) {
    return layout.extent(axis);
  }

  /** The distance in elements between neighbours along one axis. */
  public final long stride(int axis) {
    return Axis.at(layout.axes, axis).stride();
  }

  /** The lengths of the axes. */
  public final long[] shape() {
    long[] shape = new long[rank()];
    for (int axis = 0; axis < shape.length; axis++) shape[axis] = extent(axis);
    return shape;
  }

  /** Whether the elements lie in row-major order without gaps. */
  public final boolean isContiguous() {
    return layout.dense;
  }

  /**
   * Whether Weft orders every use of its memory. That is not so if it is pinned, wrapped, or open
   * to concurrent use, and a library must then not put off reading it.
   */
  public final boolean isExclusive() {
    return handle().identity().isPrivate();
  }

  /** The device's address of the first element, for other native code. */
  public final long address() {
    handle().allocation().fix();
    return memory.address();
  }

  /** One element. */
  public final T load(long index) {
    return type.read(memory, layout.offset(index));
  }

  /** One element of a matrix. */
  public final T load(long i, long j) {
    return type.read(memory, layout.offset(i, j));
  }

  /** One element of a volume. */
  public final T load(long i, long j, long k) {
    return type.read(memory, layout.offset(i, j, k));
  }

  /** Sets one element. */
  public final void store(long index, T value) {
    type.write(memory, layout.offset(index), value);
  }

  /** Sets one element of a matrix. */
  public final void store(long i, long j, T value) {
    type.write(memory, layout.offset(i, j), value);
  }

  /** Sets one element of a volume. */
  public final void store(long i, long j, long k, T value) {
    type.write(memory, layout.offset(i, j, k), value);
  }

  /**
   * Adds to one element atomically, and gives what it held before. It is the {@code atomicAdd} of
   * the array's own class, for generic code.
   *
   * @throws UnsupportedOperationException unless the elements are i32, i64, f32 or f64
   */
  @SuppressWarnings("unchecked") // The array's class tells T.
  public final T fetchAdd(long index, T value) {
    if (this instanceof F32Array floats) return (T) (Float) floats.atomicAdd(index, (Float) value);
    if (this instanceof F64Array doubles)
      return (T) (Double) doubles.atomicAdd(index, (Double) value);
    if (this instanceof I32Array ints) return (T) (Integer) ints.atomicAdd(index, (Integer) value);
    if (this instanceof I64Array longs) return (T) (Long) longs.atomicAdd(index, (Long) value);
    throw new UnsupportedOperationException(
        "Only arrays of i32, i64, f32 and f64 have an atomic add");
  }

  /**
   * The same array, for use inside a kernel that is then compiled for whether it starts at a
   * multiple of 16 bytes. If it does, a GPU can load or store a thread's neighbouring elements in
   * one instruction. Every other view that a kernel takes has this effect too.
   */
  public abstract DeviceArray<T> withKnownAlignment();

  /** A view of the part from {@code from} up to {@code to} along the first axis. */
  public abstract DeviceArray<T> slice(long from, long to);

  /** A view of every {@code step}-th place from {@code from} up to {@code to} along an axis. */
  public abstract DeviceArray<T> slice(int axis, long from, long to, long step);

  /** A view of one place along an axis, without that axis: {@code select(0, i)} is a row. */
  public abstract DeviceArray<T> select(int axis, long index);

  /** A view with the axes in reverse order. */
  public abstract DeviceArray<T> transpose();

  /** A view of a contiguous array as a matrix of the same length. */
  public abstract DeviceArray<T> reshape(long rows, long columns);

  /** A view of a contiguous array with another shape of the same length. */
  public abstract DeviceArray<T> reshape(long... shape);

  /**
   * A view whose atomic and ordered methods hold within {@code scope}. By default that is the block
   * for a shared array, the system for a pinned one, and otherwise the device.
   */
  public abstract DeviceArray<T> withScope(MemoryScope scope);

  /**
   * A view that can be read and not written, as can the views taken from it. It shows what others
   * write. A copy into it, a {@code set} and the launch of a kernel that could write it throw
   * {@link IllegalArgumentException}. Take it on the host.
   */
  public abstract DeviceArray<T> asReadOnly();

  /** Whether it is a {@linkplain #asReadOnly read-only} view. Ask on the host. */
  public final boolean isReadOnly() {
    Intrinsics.hostOnly();
    return memory.isReadOnly();
  }

  /**
   * A view of the same bytes as another type. If the sizes differ, the array must be contiguous,
   * and the last axis grows or shrinks. The result can be cast to the class for that type.
   */
  public final <U> DeviceArray<U> reinterpret(DType<U> other) {
    if (other.alignment > type.alignment
        && Intrinsics.checked()
        && !memory.isAligned(other.alignment)) {
      throw new IllegalArgumentException(
          "The view does not start at a multiple of "
              + other.alignment
              + " bytes, as "
              + other
              + " needs");
    }
    return other.array(memory, layout.reinterpret(type.bytes(), other.bytes()), reach);
  }

  /**
   * A view of the memory from the first element to the last as a vector, with whatever lies in the
   * gaps. An element is there at the sum of its indices times their {@linkplain #stride strides}.
   * Take it on the host.
   */
  public final DeviceArray<T> span() {
    Intrinsics.hostOnly();
    long length = length() == 0 ? 0 : Axis.span(layout.axes) + 1;
    return type.array(memory, Layout.of(new long[] {length}), reach);
  }

  /** A new contiguous array with the same contents. */
  public abstract DeviceArray<T> copy();

  /** A new contiguous array on {@code target} with the same contents. */
  public abstract DeviceArray<T> copyTo(Device target);

  /**
   * Copies an array of the same type and shape into this one. It may overlap this one, or be on
   * another device, in which case the call waits for it.
   */
  public final void copyFrom(DeviceArray<T> source) {
    Copies.copy(source, this);
  }

  /** Sets the elements from their bytes in row-major order. */
  public final void copyFrom(MemorySegment source) {
    Copies.upload(source, this);
  }

  /** Waits for the device, and copies out the elements' bytes in row-major order. */
  public final void copyInto(MemorySegment target) {
    Copies.download(this, target);
  }

  /** Sets every element. */
  public final void fill(T value) {
    ArrayKernels.fill(this, value);
  }

  /**
   * Lets kernels in different streams use this array and its views at the same time, and the host
   * too if it is pinned. They no longer wait for each other over it, and must order their accesses
   * with semaphores or ordered methods. It waits for the work on the array so far.
   */
  public abstract DeviceArray<T> allowConcurrentUse();

  /** Lets the array outlive the scope that holds it, by handing it to the one around that. */
  @Override
  public abstract DeviceArray<T> keep();

  /**
   * Another hold on the same memory, which is in no scope. Closing one hold leaves the other open,
   * and the memory is freed with the last.
   */
  public abstract DeviceArray<T> share();

  /** Whether the bytes from its first element to its last meet those of {@code other}. */
  public final boolean overlaps(DeviceArray<?> other) {
    return device() == other.device()
        && length() > 0
        && other.length() > 0
        && memory.address() < other.end()
        && other.memory.address() < end();
  }

  /**
   * Has {@code reader} run once, on the writer's thread, before Weft next writes to any part of
   * this memory. That lets lazy work read it first. The reader is held weakly, so the caller must
   * keep it reachable.
   */
  public final void beforeNextWrite(Runnable reader) {
    handle().allocation().watch(Objects.requireNonNull(reader, "reader"));
  }

  /** Whether it has been closed. */
  public final boolean isClosed() {
    return handle().isClosed();
  }

  /** Frees the memory, without waiting for the work that uses it. A second call does nothing. */
  @Override
  public final void close() {
    handle().close();
  }

  /** The type and the shape, such as {@code f32[2, 3]}. */
  @Override
  public final String toString() {
    return type + Arrays.toString(shape());
  }

  /** Refuses an array that cannot give up its place to another. */
  final void requireWhole(String role) {
    if (isReadOnly()) throw Memory.readOnlyError(role);
    if (!isContiguous() || length() * type.bytes() != handle().identity().bytes())
      throw new IllegalArgumentException(
          role + " must be all of its memory, and " + this + " is a view of a part");
  }

  /** Refuses an array that cannot stand in for this contiguous one. */
  final void requireAlike(DeviceArray<?> other) {
    if (!type.equals(other.type)
        || !Arrays.equals(shape(), other.shape())
        || device() != other.device())
      throw new IllegalArgumentException(
          other
              + " on "
              + other.device()
              + " cannot take the place of "
              + this
              + " on "
              + device());
    if (!other.isContiguous())
      throw new IllegalArgumentException(other + " is not contiguous. Use a copy");
    if ((memory.address() - other.memory.address()) % Buffer.ALIGNMENT != 0)
      throw new IllegalArgumentException(
          other
              + " is not aligned within "
              + Buffer.ALIGNMENT
              + " bytes like the array whose place it takes. Use a copy");
  }

  private long end() {
    return memory.address() + (Axis.span(layout.axes) + 1) * type.bytes();
  }

  /** A contiguous array as a line of bytes. */
  final I8Array bytes() {
    if (!isContiguous())
      throw new IllegalArgumentException(this + " is not contiguous. Use a copy");
    return (I8Array) DType.I8.array(memory, Layout.of(new long[] {length() * type.bytes()}), reach);
  }

  final Handle handle() {
    Intrinsics.hostOnly();
    return Handle.of(memory);
  }
}
