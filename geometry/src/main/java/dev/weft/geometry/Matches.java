package dev.weft.geometry;

import java.util.Iterator;
import java.util.NoSuchElementException;

/** The results of a query, as a cursor that dissolves in a kernel. */
abstract class Matches implements Iterator<Integer> {
  static final int END = -1;

  private int found = END;

  /** The next item, or {@link #END} from then on. */
  abstract int find();

  @Override
  public final boolean hasNext() {
    if (found == END) found = find();
    return found != END;
  }

  @Override
  public final Integer next() {
    if (!hasNext()) throw new NoSuchElementException();
    int item = found;
    found = END;
    return item;
  }

  /** The items in the leaves of a walk that pass a test. */
  abstract static class InLeaves extends Matches {
    private final Walk walk;
    private int slot;
    private int end;

    InLeaves(Walk walk) {
      this.walk = walk;
    }

    /** The item in a slot if it matches, or else {@link #END}. */
    abstract int match(Walk search, int at);

    @Override
    final int find() {
      while (true) {
        if (slot == end) {
          int leaf = walk.nextLeaf();
          if (leaf == Links.NONE) return END;
          slot = Links.firstSlot(leaf);
          end = Links.endSlot(leaf);
        }
        int item = match(walk, slot++);
        if (item != END) return item;
      }
    }
  }
}
