package dev.weft.internal.cpp;

import java.util.List;

/**
 * A kernel as C++.
 *
 * @param function the kernel alone, without the prelude
 */
public record CppSource(
    Dialect dialect, String symbol, String function, List<Parameter> parameters, int sharedBytes) {
  /**
   * One parameter of the kernel.
   *
   * @param word the launch word that it takes, of which a 4-byte parameter takes the low half
   */
  public record Parameter(int word, String type, String name, int bytes) {}

  /** The whole program. */
  public String text() {
    return dialect.prelude() + "\n" + function;
  }
}
