package dev.weft.internal.runtime;

import dev.weft.internal.scope.AllocationScope;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The task that launched a kernel. Java does not show where one task of a pooled thread ends and
 * the next begins, so this holds what evidence there is.
 */
final class Origin {
  private final Caller caller;

  /** The outermost one that was open at the launch. */
  private final @Nullable AllocationScope scope;

  /** The task's frames, if the thread may belong to a pool. They are decoded only after a fault. */
  private final @Nullable Throwable frames;

  /** The calling thread's present task. */
  Origin(Caller caller) {
    this.caller = caller;
    scope = caller.runsOneTask ? null : AllocationScope.outermost();
    frames = caller.runsOneTask ? null : scope == null ? new Throwable() : scope.frames();
  }

  boolean threadIsAlive() {
    return caller.thread.isAlive();
  }

  /** Whether the task is known not to have ended. */
  boolean isUnderWay() {
    return threadIsAlive() && (caller.runsOneTask || (scope != null && !scope.isClosed()));
  }

  /** Whether the calling thread is known to be in the task. */
  boolean isCurrent() {
    return isThisThread() && isUnderWay();
  }

  /**
   * Whether the calling thread carries on from the launch: its task began in the same method, and
   * it has turned to no other work since.
   */
  boolean isContinued(Predicate<List<Use>> followsLaunch) {
    return isThisThread()
        && frames != null
        && followsLaunch.test(caller.latestWork)
        && entry(frames).equals(entry(new Throwable()));
  }

  boolean isThisThread() {
    return caller.thread.equals(Thread.currentThread());
  }

  /** The oldest method that is not the JDK's. */
  private static String entry(Throwable frames) {
    return Stream.of(frames.getStackTrace())
        .filter(frame -> !Objects.toString(frame.getModuleName()).matches("(java|jdk)\\..*"))
        .reduce((_, older) -> older)
        .map(frame -> frame.getClassName() + "." + frame.getMethodName())
        .orElse("");
  }
}
