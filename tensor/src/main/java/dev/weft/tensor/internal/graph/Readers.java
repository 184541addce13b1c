package dev.weft.tensor.internal.graph;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lazy nodes that read a node. They are held weakly, so that a dropped expression does not
 * outlive its inputs. Guarded by the nodes' lock.
 */
final class Readers {
  private static final int LEAST_TO_SWEEP = 16;

  private @Nullable Link first;
  private int addedUntilSweep = LEAST_TO_SWEEP;

  /** A reader's place in the list, which it keeps in order to leave it. */
  static final class Link extends WeakReference<Node> {
    private @Nullable Link previous;
    private @Nullable Link next;

    private Link(Node reader) {
      super(reader);
    }
  }

  Link add(Node reader) {
    if (--addedUntilSweep == 0) addedUntilSweep = LEAST_TO_SWEEP + all().size();
    Link link = new Link(reader);
    link.next = first;
    if (first != null) first.previous = link;
    first = link;
    return link;
  }

  void remove(Link link) {
    if (link.previous == null) first = link.next;
    else link.previous.next = link.next;
    if (link.next != null) link.next.previous = link.previous;
  }

  boolean isEmpty() {
    while (first != null && first.refersTo(null)) remove(first);
    return first == null;
  }

  /** A reader is listed once for each of its operands that this node is. */
  List<Node> all() {
    List<Node> all = new ArrayList<>();
    for (Link link = first; link != null; link = link.next) {
      Node reader = link.get();
      if (reader == null) remove(link);
      else all.add(reader);
    }
    return all;
  }
}
