package dev.weft;

import java.io.Serializable;

/** A kernel whose threads can work together. */
@FunctionalInterface
public interface BlockKernel extends Serializable {
  /** Does the work of one thread. */
  void run(KernelThread t);
}
