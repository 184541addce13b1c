package dev.weft.sparse.internal.schedules;

import dev.weft.Owner;
import org.jspecify.annotations.Nullable;

/** Work on fixed arrays, which becomes a graph when it is asked for a second time. */
public final class Replay implements Runnable {
  private final Owner owner;
  private final Runnable work;
  private boolean hasRun;
  private @Nullable Runnable repeat;

  public Replay(Owner owner, Runnable work) {
    this.owner = owner;
    this.work = work;
  }

  @Override
  public void run() {
    if (!hasRun || owner.device().isRecording()) {
      hasRun = true;
      work.run();
      return;
    }
    if (repeat == null) repeat = recorded();
    repeat.run();
  }

  /** A user's kernel that prints cannot be recorded. Any other refusal recurs when it is run. */
  private Runnable recorded() {
    try {
      return owner.add(owner.device().record(work))::replay;
    } catch (IllegalStateException _) {
      return work;
    }
  }
}
