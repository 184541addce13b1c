package dev.weft.internal.runtime;

import java.util.List;
import java.util.stream.Stream;

/** Finds the line of a program that asked for what Weft is doing. */
final class CallSite {
  private CallSite() {}

  /** The calling thread's innermost frame of the user's, else its outermost of Weft's. */
  static StackTraceElement current() {
    return StackWalker.getInstance().walk(CallSite::among);
  }

  static boolean isWefts(String className) {
    return className.startsWith("dev.weft.");
  }

  private static StackTraceElement among(Stream<StackWalker.StackFrame> stack) {
    List<StackWalker.StackFrame> frames =
        stack.filter(frame -> !frame.getClassName().matches("(java|jdk|picocli)\\..*")).toList();
    return frames.stream()
        .filter(frame -> !isWefts(frame.getClassName()))
        .findFirst()
        .orElse(frames.getLast())
        .toStackTraceElement();
  }
}
