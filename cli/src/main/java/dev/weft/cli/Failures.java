package dev.weft.cli;

import dev.weft.KernelCompileException;
import dev.weft.OutOfDeviceMemoryException;

/** Decides what a user sees of an exception, and the exit code. */
final class Failures {
  private Failures() {}

  static int report(Throwable failure, Output output) {
    String message = String.valueOf(failure.getMessage());
    switch (failure) {
      case BadInputException _, OutOfDeviceMemoryException _ ->
          output.error(message.replaceAll("\\R", " "));
      case KernelCompileException _, SourceCompiler.Rejected _ -> output.error(message);
      case OutOfMemoryError _ ->
          output.error(
              "Out of memory (%s). Java's heap is limited to %d MB; WEFT_JAVA_OPTS=-Xmx<size> changes that"
                  .formatted(message, Runtime.getRuntime().maxMemory() >> 20));
      default -> {
        output.crash(failure);
        return Exit.FAILED;
      }
    }
    return Exit.BAD_INPUT;
  }
}
