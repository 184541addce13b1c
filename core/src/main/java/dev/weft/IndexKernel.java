package dev.weft;

import java.io.Serializable;

/** A kernel that runs once for each index. */
@FunctionalInterface
public interface IndexKernel extends Serializable {
  /** Does the work of one thread. */
  void run(int i);
}
