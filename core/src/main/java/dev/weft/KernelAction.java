package dev.weft;

import java.io.Serializable;

/** Code without arguments that a kernel can capture. It is serializable so that it can be found. */
@FunctionalInterface
public interface KernelAction extends Serializable {
  /** Does it. */
  void run();
}
