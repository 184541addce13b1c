package dev.weft.tensor.internal.graph;

import dev.weft.Tape;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a view was taken from, which it remembers after it is evaluated. If one is watched
 * later, the view has no rule on the tape, and must not pass for a constant.
 */
final class ViewBases {
  static final ViewBases NONE = new ViewBases(null, null);

  /** A loop can take views of views for ever. */
  private static final int MOST = 8;

  private final @Nullable WeakReference<Node> latest;
  private final @Nullable ViewBases earlier;

  private ViewBases(@Nullable WeakReference<Node> latest, @Nullable ViewBases earlier) {
    this.latest = latest;
    this.earlier = earlier;
  }

  /** Those of a view of this node. A view that a tape ignores is meant to be a constant. */
  static ViewBases ofViewOf(Node parent, ViewBases ofParent) {
    if (parent.type.isExact() || Tape.isIgnoring(parent.device)) return NONE;
    return new ViewBases(
        new WeakReference<>(parent), ofParent.count() < MOST ? ofParent : ofParent.pruned());
  }

  private int count() {
    return earlier == null ? 0 : 1 + earlier.count();
  }

  /** The earliest of those that still live. */
  private ViewBases pruned() {
    if (latest == null || earlier == null) return this;
    ViewBases kept = earlier.pruned();
    Node node = latest.get();
    return node != null && !node.isFreed() && kept.count() < MOST - 1
        ? new ViewBases(latest, kept)
        : kept;
  }

  boolean areTrackedBy(Tape tape) {
    if (latest == null || earlier == null) return false;
    Node node = latest.get();
    return (node != null && node.isTrackedBy(tape)) || earlier.areTrackedBy(tape);
  }
}
