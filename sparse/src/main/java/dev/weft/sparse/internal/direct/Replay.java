package dev.weft.sparse.internal.direct;

import dev.weft.Graph;
import dev.weft.Owner;
import org.jspecify.annotations.Nullable;

/** Work on fixed arrays, which becomes a graph when it is asked for a second time. */
final class Replay implements Runnable {
  private final Owner owner;
  private final Runnable work;
  private boolean hasRun;
  private @Nullable Graph graph;

  Replay(Owner owner, Runnable work) {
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
    if (graph == null) graph = owner.add(owner.device().record(work));
    graph.replay();
  }
}
