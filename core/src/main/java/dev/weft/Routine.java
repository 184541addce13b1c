package dev.weft;

import java.util.List;

/**
 * A library's operation that each device does in its own way, such as a matrix product. A saved
 * graph keeps its name and parameters in place of its work, and asks for that again when it is
 * loaded. For that it must be a {@link java.util.ServiceLoader} provider. See {@link Device#run}.
 */
public interface Routine {
  /** The name in saved graphs. With the meaning of the parameters, it must never change. */
  String name();

  /**
   * Gives the work to the device of the arrays, whose bytes {@code memory} holds in order.
   *
   * @throws IllegalArgumentException if the parameters do not fit the arrays
   */
  void run(long[] parameters, List<I8Array> memory);
}
