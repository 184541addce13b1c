package dev.weft.internal.runtime;

import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.lang.Body;

/** One run of a compiled kernel, as a back end gets it. */
@SuppressWarnings("ArrayRecordComponent") // A back end fills in its own words.
public record Launch(Backend.Executable executable, long[] words, Body body, FaultSink faults) {
  public long count() {
    return words[LaunchWords.COUNT];
  }
}
