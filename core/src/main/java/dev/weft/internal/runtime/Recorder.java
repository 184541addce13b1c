package dev.weft.internal.runtime;

import java.lang.foreign.MemorySegment;

/** Takes a thread's work for one device in place of its streams. */
public interface Recorder {
  /** Whether the recording has not ended. */
  boolean isOpen();

  /** Something that is equal for all steps of one loop, branch or top level. */
  Object place();

  void add(Operation operation);

  /** Notes new memory, which no work has used. */
  void allocated(Allocation allocation);

  /** Memory that keeps these bytes for as long as the recorded work lives. */
  Allocation constant(MemorySegment contents);

  void mark(OrderedStream stream, Event event);

  void await(OrderedStream stream, Event event);
}
