package dev.weft;

import java.io.Serializable;

/** A kernel that runs once for each row {@code i} and column {@code j}. */
@FunctionalInterface
public interface IndexKernel2 extends Serializable {
  /** Does the work of one thread. */
  void run(int i, int j);
}
