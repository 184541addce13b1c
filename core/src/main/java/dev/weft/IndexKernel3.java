package dev.weft;

import java.io.Serializable;

/** A kernel that runs once for each place in a volume. */
@FunctionalInterface
public interface IndexKernel3 extends Serializable {
  /** Does the work of one thread. */
  void run(int i, int j, int k);
}
