package dev.weft;

import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Operation;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A call of other native code, such as a vendor's library, as a piece of work that Weft orders and
 * can record. See {@link Device#call}.
 *
 * {@snippet :
 * device.call(
 *     NativeCall.of("scale", call -> library.scale(call.stream(), call.address(x), x.length()))
 *         .writing(x)
 *         .capturable());
 * }
 */
public final class NativeCall {
  private final String name;
  private final Consumer<Context> work;
  private final List<Operand> operands;
  private final boolean capturable;

  private record Operand(DeviceArray<?> array, boolean written) {}

  /** Where a call must do its work. It is valid until the call returns. */
  public static final class Context {
    private final NativeCall call;
    private final long stream;
    private final long[] addresses;

    private Context(NativeCall call, long stream, long[] addresses) {
      this.call = call;
      this.stream = stream;
      this.addresses = addresses;
    }

    /** The vendor's stream to enqueue on. It is 0 on the host, where the call does the work. */
    public long stream() {
      return stream;
    }

    /**
     * The address of an array's first element for this run. A graph can put it elsewhere than
     * {@link DeviceArray#address} says.
     *
     * @throws IllegalArgumentException unless the call lists this array, or a view of its memory
     */
    public long address(DeviceArray<?> array) {
      for (int i = 0; i < addresses.length; i++) {
        DeviceArray<?> listed = call.operands.get(i).array;
        if (listed.handle().equals(array.handle()))
          return addresses[i] + array.memory.offset() - listed.memory.offset();
      }
      throw new IllegalArgumentException(
          "The call " + call + " does not list " + array + ". Pass it to reading or writing");
    }
  }

  private NativeCall(
      String name, Consumer<Context> work, List<Operand> operands, boolean capturable) {
    this.name = name;
    this.work = work;
    this.operands = operands;
    this.capturable = capturable;
  }

  /** A call that uses no array yet. {@code work} must give Weft no work of its own. */
  public static NativeCall of(String name, Consumer<Context> work) {
    return new NativeCall(
        Objects.requireNonNull(name, "name"),
        Objects.requireNonNull(work, "work"),
        List.of(),
        false);
  }

  /** This call, also reading these arrays. */
  public NativeCall reading(DeviceArray<?>... arrays) {
    return with(arrays, false);
  }

  /** This call, also writing these arrays, and perhaps reading them. */
  public NativeCall writing(DeviceArray<?>... arrays) {
    return with(arrays, true);
  }

  /**
   * Promises that the call does nothing but enqueue work that the vendor's stream capture accepts.
   * A GPU's graph then makes it once and keeps that work. Other calls are made at each replay.
   */
  public NativeCall capturable() {
    return new NativeCall(name, work, operands, true);
  }

  /** The name that errors and pictures of graphs show. */
  @Override
  public String toString() {
    return name;
  }

  private NativeCall with(DeviceArray<?>[] arrays, boolean written) {
    Stream<Operand> more = Stream.of(arrays).map(array -> new Operand(array, written));
    return new NativeCall(name, work, Stream.concat(operands.stream(), more).toList(), capturable);
  }

  Operation operation(DeviceRuntime device) {
    return new Operation.Call(
        name,
        capturable,
        operands.stream().map(each -> device.use(each.array.memory, each.written, name)).toList(),
        (stream, addresses) -> work.accept(new Context(this, stream, addresses)));
  }
}
