package dev.weft.internal.runtime;

import dev.weft.internal.backend.spi.FaultSink;
import dev.weft.internal.compiler.ir.Message;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a launch's first fault goes: to its device's {@link Faults}, with its origin. */
public final class LaunchFaults implements FaultSink {
  private final List<Message> messages;
  private final DeviceRuntime device;
  private final Origin origin;
  private final List<Use> uses;
  private final long since;

  private @Nullable Fault fault;
  private volatile boolean faulted;

  /** The sink of the replay that the launch is part of, which takes only its first fault. */
  private @Nullable LaunchFaults whole;

  /**
   * A sink for work that the calling thread is about to give.
   *
   * @param since the {@linkplain Faults#position position} before that work
   */
  public LaunchFaults(
      List<Message> messages, DeviceRuntime device, Caller launcher, List<Use> uses, long since) {
    this(messages, device, new Origin(launcher), uses, since);
  }

  private LaunchFaults(
      List<Message> messages, DeviceRuntime device, Origin origin, List<Use> uses, long since) {
    this.messages = messages;
    this.device = device;
    this.origin = origin;
    this.uses = uses;
    this.since = since;
  }

  /** A sink for a fault of the same work that is seen later, whether or not this one has one. */
  public LaunchFaults another(List<Message> ofLaunch) {
    return new LaunchFaults(ofLaunch, device, origin, uses, since);
  }

  boolean reported(Fault candidate) {
    return faulted && candidate.equals(fault);
  }

  /** The sink for one launch of the replay whose sink this is. */
  public LaunchFaults part(List<Message> ofLaunch) {
    LaunchFaults part = another(ofLaunch);
    part.whole = this;
    return part;
  }

  @Override
  public boolean faulted() {
    return faulted;
  }

  @Override
  public void report(int number, long[] words) {
    report(waits -> exception(number, words, waits));
  }

  @Override
  public void report(Throwable thrown) {
    report(_ -> thrown);
  }

  private synchronized void report(Function<Boolean, Throwable> exception) {
    if (faulted) return;
    if (whole != null) {
      faulted = true;
      whole.report(exception);
      return;
    }
    fault = new Fault(origin, uses, exception);
    faulted = true;
    device.faults.add(fault, since);
  }

  @Override
  public Throwable exception(int number, long[] words, boolean waits) {
    Message message = messages.get(number);
    Throwable thrown;
    try {
      thrown = (Throwable) Objects.requireNonNull(message.expression().evaluate(words));
    } catch (ReflectiveOperationException e) {
      thrown = Objects.requireNonNullElse(e.getCause(), e);
    }
    List<StackTraceElement> frames = message.line().trace();
    Stream.of(waits ? new Throwable().getStackTrace() : new StackTraceElement[0])
        .dropWhile(frame -> frame.getClassName().startsWith("dev.weft.internal."))
        .forEach(frames::add);
    thrown.setStackTrace(frames.toArray(StackTraceElement[]::new));
    return thrown;
  }
}
