package dev.weft.internal.runtime;

/** An allocation that an operation reads, and perhaps writes, through a pointer into it. */
public record Use(Allocation allocation, long offset, boolean writes) {
  public long address() {
    return allocation.address() + offset;
  }
}
