package dev.weft.internal.runtime;

import dev.weft.internal.ir.Element;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Order;
import dev.weft.internal.lang.Accesses;
import dev.weft.internal.lang.Memory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves bytes between allocations and the host. */
public final class Transfers {
  /**
   * A transfer goes through two pinned chunks, so that the host fills one while the other moves.
   */
  private static final long CHUNK = 4 << 20;

  private Transfers() {}

  public static void zero(Memory target, long bytes) {
    Allocation allocation = Handle.of(target).allocation();
    Reachable.during(
        target, () -> allocation.device.submit(Operation.zero(allocation, target.offset(), bytes)));
  }

  /** Zeroes all of an allocation that the host can address, before it returns. */
  public static void zeroOnHost(Memory target) {
    onHost(Handle.of(target).allocation(), true, memory -> memory.fill((byte) 0));
  }

  /** Throws the faults that concern a thread that has read from {@code source}. */
  public static void throwFaults(Memory source) {
    Allocation allocation = Handle.of(source).allocation();
    allocation.device.throwFaults(allocation);
  }

  public static void upload(MemorySegment source, Memory target) {
    Reachable.during(target, () -> upload(source, Handle.of(target).allocation(), target.offset()));
  }

  /** Waits for the data, and then throws any fault. */
  public static void download(Memory source, MemorySegment target) {
    download(Handle.of(source).allocation(), source.offset(), target);
    throwFaults(source);
  }

  /** Copies between pieces that do not overlap. Between devices it goes through the host. */
  public static void copy(Memory source, Memory target, long bytes) {
    Allocation from = Handle.of(source).allocation();
    Allocation to = Handle.of(target).allocation();
    if (from.device == to.device) {
      Operation copy = Operation.copy(to, target.offset(), from, source.offset(), bytes);
      Reachable.during(List.of(source, target), () -> to.device.submit(copy));
    } else {
      to.device.checkNotRecording();
      Differentiation derivatives = from.device.differentiation();
      if (derivatives != null)
        derivatives.opaque("a copy to another device", List.of(new Use(from, 0, false)));
      MemorySegment buffer = MemorySegment.ofArray(new byte[(int) Math.min(bytes, 16 * CHUNK)]);
      for (long at = 0; at < bytes; at += buffer.byteSize()) {
        MemorySegment piece = buffer.asSlice(0, Math.min(buffer.byteSize(), bytes - at));
        download(source.shift(at), piece);
        upload(piece, target.shift(at));
      }
    }
  }

  public static void upload(MemorySegment source, Allocation target, long offset) {
    Differentiation derivatives = target.device.differentiation();
    if (derivatives != null)
      derivatives.overwriting(new Use(target, offset, true), source.byteSize());
    Recorder recorder = target.device.recorder();
    if (recorder != null) {
      recorder.add(Operation.copy(target, offset, recorder.constant(source), 0, source.byteSize()));
      return;
    }
    target.forgetKnownFault();
    if (target.isHostVisible()) {
      onHost(target, true, memory -> copyBytes(source, 0, memory, offset, source.byteSize()));
      return;
    }

    if (target.concurrent) target.region.awaitHost(true);
    long bytes = source.byteSize();
    try (Staging staging = new Staging(target.device, bytes)) {
      for (long at = 0; at < bytes; at += CHUNK) {
        long size = Math.min(CHUNK, bytes - at);
        MemorySegment.copy(source, at, staging.await(at), 0, size);
        staging.submit(
            at, Operation.copy(target, offset + at, staging.memory, staging.offset(at), size));
      }
    }
  }

  public static void download(Allocation source, long offset, MemorySegment target) {
    source.device.checkNotRecording();
    long bytes = target.byteSize();
    if (source.isHostVisible()) {
      onHost(source, false, memory -> copyBytes(memory, offset, target, 0, bytes));
      return;
    }

    if (source.concurrent) source.region.awaitHost(true);
    try (Staging staging = new Staging(source.device, bytes)) {
      for (long at = 0; at < bytes + CHUNK; at += CHUNK) {
        if (at < bytes)
          staging.submit(
              at,
              Operation.copy(
                  staging.memory,
                  staging.offset(at),
                  source,
                  offset + at,
                  Math.min(CHUNK, bytes - at)));
        else staging.stream.drain();
        long previous = at - CHUNK;
        if (previous >= 0)
          MemorySegment.copy(
              staging.await(previous), 0, target, previous, Math.min(CHUNK, bytes - previous));
      }
    }
  }

  /** One element. Ordered accesses to pinned memory do not wait, so they can signal a kernel. */
  static long access(
      Allocation allocation,
      Op op,
      Element element,
      long offset,
      Order order,
      long first,
      long second) {
    if (allocation.pinned && order != Order.PLAIN) {
      allocation.device.checkNotRecording();
      allocation.retain();
      try {
        return Accesses.apply(op, element, order, allocation.segment(), offset, first, second);
      } finally {
        allocation.release();
      }
    }
    MemorySegment word = MemorySegment.ofArray(new long[1]).asSlice(0, element.bytes());
    if (op == Op.LOAD) {
      download(allocation, offset, word);
      allocation.device.throwFaults(allocation);
      return Accesses.apply(op, element, Order.PLAIN, word, 0, 0, 0);
    }
    if (op != Op.STORE)
      throw new IllegalStateException("Outside a kernel, atomic methods need a pinned array");
    Accesses.apply(op, element, Order.PLAIN, word, 0, first, 0);
    upload(word, allocation, offset);
    return 0;
  }

  /** An empty view may start past the end of its allocation. */
  private static void copyBytes(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
    if (bytes > 0) MemorySegment.copy(from, fromOffset, to, toOffset, bytes);
  }

  private static void onHost(
      Allocation allocation, boolean writes, Consumer<MemorySegment> action) {
    allocation.fix();
    if (writes) allocation.beforeWrite();
    allocation.retain();
    try {
      if (!allocation.concurrent || !allocation.pinned)
        allocation.region.awaitHost(writes || allocation.concurrent);
      action.accept(allocation.segment());
    } finally {
      allocation.release();
    }
  }

  /** The two chunks, addressed by the position in the whole transfer. */
  private static final class Staging implements AutoCloseable {
    final OrderedStream stream;
    final Allocation memory;
    private final boolean alternates;
    private final Backend.@Nullable Marker[] moved = new Backend.Marker[2];

    Staging(DeviceRuntime device, long bytes) {
      stream = device.currentStream();
      alternates = bytes > CHUNK;
      // Powers of two, since pinning is slow and few sizes are reused more.
      memory = device.borrow(Math.clamp(Long.highestOneBit(bytes) * 2, 1 << 16, 2 * CHUNK), true);
      memory.region.awaitHost(true);
    }

    long offset(long position) {
      return position % (2 * CHUNK);
    }

    void submit(long position, Operation copy) {
      stream.submit(copy.uses(), copy::enqueue);
      if (alternates) moved[(int) (position / CHUNK % 2)] = stream.mark();
    }

    MemorySegment await(long position) {
      Backend.Marker marker = moved[(int) (position / CHUNK % 2)];
      if (marker != null) marker.await();
      return memory.segment().asSlice(offset(position));
    }

    @Override
    public void close() {
      memory.release();
    }
  }
}
