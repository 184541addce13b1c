package dev.weft.bench;

/**
 * A workload that is ready to run.
 *
 * @param size the input, in words
 * @param callsPerBatch how many calls are enqueued between two waits
 * @param call enqueues the work once
 * @param check compares the result of the first call with a reference
 */
record Trial(String size, int callsPerBatch, Runnable call, Runnable check) {}
