package dev.weft;

import java.io.Serializable;

/** A kernel that runs once for each index, which may pass 2^31. */
@FunctionalInterface
public interface LongIndexKernel extends Serializable {
  /** Does the work of one thread. */
  void run(long i);
}
