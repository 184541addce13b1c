package dev.weft;

/**
 * The simulator found a bug that a real device would show only now and then, or not report: a data
 * race, a collective that only part of its group reaches, a read of unwritten memory, or a
 * deadlock. The message names the Java lines and the threads. It is thrown like a kernel's own
 * exceptions.
 */
public final class KernelCheckException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  KernelCheckException(String message) {
    super(message);
  }
}
