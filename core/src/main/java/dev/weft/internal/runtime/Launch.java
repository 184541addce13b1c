package dev.weft.internal.runtime;

import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.lang.Body;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a compiled kernel, as a back end gets it. Only a Java kernel outside a graph has a
 * body.
 */
@SuppressWarnings("ArrayRecordComponent") // A back end fills in its own words.
public record Launch(
    KernelCode code,
    Backend.Executable executable,
    long[] words,
    @Nullable Body body,
    FaultSink faults)
    implements Consumer<Backend.WorkQueue> {
  @Override
  public void accept(Backend.WorkQueue queue) {
    queue.launch(this);
  }

  public long count() {
    return words[LaunchWords.COUNT];
  }
}
