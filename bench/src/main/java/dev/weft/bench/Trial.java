package dev.weft.bench;

/**
 * A workload that is ready to run.
 *
 * @param size the input, in words
 * @param callsPerBatch how many calls are enqueued between two waits
 * @param call enqueues the work once
 * @param check compares the result of the first call with a reference
 * @param settle runs after each batch, untimed
 */
record Trial(String size, int callsPerBatch, Runnable call, Runnable check, Runnable settle) {
  Trial(String size, int callsPerBatch, Runnable call, Runnable check) {
    this(size, callsPerBatch, call, check, () -> {});
  }
}
