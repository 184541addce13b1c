package dev.weft.internal.backend.backlog;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.process.ExitGate;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a launch of {@link PendingCode}, and the work behind it, until that has been compiled.
 * Whatever could see the difference first waits for the backlog to be passed on.
 */
public final class BacklogQueue implements Backend.WorkQueue {
  /** Well within the work that the runtime remembers, to find what a fault has spoilt. */
  private static final int MAX_ITEMS = 1024;

  private record Item(@Nullable PendingCode needs, Runnable work) {}

  private final Backend.WorkQueue queue;
  private final Queue<Item> backlog = new ArrayDeque<>();
  private volatile boolean isBehind;
  private volatile boolean keepsUp;

  /** Of a copy or a fill, which has no place for faults. */
  private volatile @Nullable RuntimeException failure;

  public BacklogQueue(Backend.WorkQueue queue) {
    this.queue = queue;
  }

  @Override
  public void launch(Launch launch) {
    Backend.Executable code = launch.executable();
    if (!isBehind && !(code instanceof PendingCode)) {
      queue.launch(launch);
      return;
    }
    long[] words = launch.words().clone();
    add(code instanceof PendingCode pending ? pending : null, () -> launchLate(launch, words));
  }

  private void launchLate(Launch launch, long[] words) {
    try {
      Backend.Executable code = PendingCode.finished(launch.executable());
      code.prepare(words);
      queue.launch(new Launch(launch.title(), code, words, null, false, launch.faults()));
    } catch (RuntimeException e) {
      launch
          .faults()
          .report(new IllegalStateException(launch.title() + " cannot run: " + e.getMessage(), e));
    }
  }

  @Override
  public void copy(long to, long from, long bytes) {
    if (isBehind) add(null, () -> queue.copy(to, from, bytes));
    else queue.copy(to, from, bytes);
  }

  @Override
  public void zero(long address, long bytes) {
    if (isBehind) add(null, () -> queue.zero(address, bytes));
    else queue.zero(address, bytes);
  }

  @Override
  public void declare(long address, long bytes, boolean written) {
    if (isBehind) add(null, () -> queue.declare(address, bytes, written));
    else queue.declare(address, bytes, written);
  }

  @Override
  public void call(String name, Backend.NativeWork work, long[] addresses) {
    catchUp().call(name, work, addresses);
  }

  @Override
  public Backend.Marker mark() {
    return catchUp().mark();
  }

  @Override
  public void await(Backend.Marker marker) {
    catchUp().await(marker);
  }

  @Override
  public void synchronize() {
    catchUp().synchronize();
  }

  @Override
  public long handle() {
    return catchUp().handle();
  }

  /** For code that will give work to the vendor's stream at any time. Nothing is held from now. */
  public long share() {
    keepsUp = true;
    return handle();
  }

  @Override
  public void close() {
    catchUp().close();
  }

  /** Waits until the work so far has been passed on, and gives the queue that has it. */
  public Backend.WorkQueue catchUp() {
    // Not under the lock, which the compiling thread takes.
    for (PendingCode next; isBehind && (next = passOn()) != null; ) next.await();
    RuntimeException failed = failure;
    if (failed != null) {
      failure = null;
      throw failed;
    }
    return queue;
  }

  private void add(@Nullable PendingCode needs, Runnable work) {
    boolean isFull;
    synchronized (this) {
      isBehind = true;
      backlog.add(new Item(needs, work));
      isFull = backlog.size() >= MAX_ITEMS;
    }
    // The device must get the work even if the program never asks again.
    if (needs != null) needs.whenDone(() -> ExitGate.pass(this::passOn));
    else passOn();
    if (isFull || keepsUp) catchUp();
  }

  /** Gives the code that the rest waits for, or null if nothing is left. */
  private synchronized @Nullable PendingCode passOn() {
    for (Item next; (next = backlog.peek()) != null; ) {
      if (next.needs != null && !next.needs.isDone()) return next.needs;
      try {
        backlog.remove().work.run();
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    isBehind = false;
    return null;
  }
}
