/** Workloads on batches of small matrices. */
package dev.weft.bench.batched;
