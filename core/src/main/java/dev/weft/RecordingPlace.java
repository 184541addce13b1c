package dev.weft;

import dev.weft.internal.graph.Recording;

/**
 * The body in which a thread was recording: the graph's own, or that of a loop or branch in it. A
 * library with lazy results notes where each was asked for. If it is first needed inside a later
 * loop or branch, it must be computed ahead of that, which may run many times or never.
 *
 * <p>Two places are equal if they are the same body. Only the recording thread may use one.
 */
public final class RecordingPlace {
  private final Recording recording;
  private final Object body;

  RecordingPlace(Recording recording) {
    this.recording = recording;
    body = recording.place();
  }

  /** Whether the thread is now recording a loop or a branch inside this body. */
  public boolean enclosesPresent() {
    return recording.encloses(body);
  }

  /**
   * Records {@code work} in this body, ahead of that loop or branch. If there is none, it runs the
   * work as any other.
   */
  public void run(Runnable work) {
    recording.runIn(body, work);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RecordingPlace place && body.equals(place.body);
  }

  @Override
  public int hashCode() {
    return body.hashCode();
  }
}
