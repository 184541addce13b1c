package dev.weft;

/**
 * An allocation does not fit, even after dropped arrays were collected. The device stays usable.
 */
public final class OutOfDeviceMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  OutOfDeviceMemoryException(String message) {
    super(message);
  }
}
