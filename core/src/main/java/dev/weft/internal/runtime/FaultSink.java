package dev.weft.internal.runtime;

import dev.weft.internal.ir.Message;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a launch's first fault goes: to the thread that launched it, and to what it wrote. */
public final class FaultSink {
  private final List<Message> messages;
  private final Caller launcher;
  private final List<Use> uses;
  private volatile boolean faulted;

  /** The sink of the replay that the launch is part of, which takes only its first fault. */
  private @Nullable FaultSink whole;

  public FaultSink(List<Message> messages, Caller launcher, List<Use> uses) {
    this.messages = messages;
    this.launcher = launcher;
    this.uses = uses;
  }

  /** The sink for one launch of the replay whose sink this is. */
  public FaultSink part(List<Message> ofLaunch) {
    FaultSink part = new FaultSink(ofLaunch, launcher, List.of());
    part.whole = this;
    return part;
  }

  public boolean faulted() {
    return faulted;
  }

  /** Reports the kernel's message with this number. */
  public void report(int number, long[] words) {
    report(() -> exception(number, words));
  }

  /** Reports an exception that Java code threw. */
  public void report(Throwable thrown) {
    report(() -> thrown);
  }

  private synchronized void report(Supplier<Throwable> exception) {
    if (faulted) return;
    faulted = true;
    if (whole != null) {
      whole.report(exception);
      return;
    }
    Fault fault = new Fault(exception);
    for (Use use : uses) {
      if (use.writes()) use.allocation().fault = fault;
    }
    launcher.add(fault);
  }

  /** Builds the exception on the thread that waits, with the kernel's frames on top of its own. */
  public Throwable exception(int number, long[] words) {
    Message message = messages.get(number);
    Throwable thrown;
    try {
      thrown = (Throwable) Objects.requireNonNull(message.expression().evaluate(words));
    } catch (ReflectiveOperationException e) {
      thrown = Objects.requireNonNullElse(e.getCause(), e);
    }
    List<StackTraceElement> frames = message.line().trace();
    Stream.of(new Throwable().getStackTrace())
        .dropWhile(frame -> frame.getClassName().startsWith("dev.weft.internal."))
        .forEach(frames::add);
    thrown.setStackTrace(frames.toArray(StackTraceElement[]::new));
    return thrown;
  }
}
