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

  /** Several kernels as one program, which compiles much faster. Each symbol gets its position. */
  public static CppSource batch(List<CppSource> kernels) {
    StringBuilder functions = new StringBuilder();
    for (int i = 0; i < kernels.size(); i++) {
      CppSource kernel = kernels.get(i);
      functions.append(
          kernel.function.replace(" " + kernel.symbol + "(", " " + kernel.symbol + "_" + i + "("));
    }
    return new CppSource(kernels.getFirst().dialect, "batch", functions.toString(), List.of(), 0);
  }

  /** The whole program. */
  public String text() {
    return dialect.prelude() + "\n" + function;
  }
}
