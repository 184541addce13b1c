package dev.weft.internal.backend.asm;

/** A place in the code that jumps go to. */
public final class Target {
  /** The number of its basic block. */
  int block;

  /** In bytes, once it is known. */
  int offset = -1;
}
