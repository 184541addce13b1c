package dev.weft.internal.runtime;

/** An allocation that an operation reads, and perhaps writes. */
record Use(Allocation allocation, boolean writes) {}
