package dev.weft.internal.frontend;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the code compiled for the shape of a launch's captures, and reads the launch's arguments on
 * the way.
 *
 * <p>The evaluator is deterministic, so which capture it reads next depends only on the answers so
 * far. All variants of a kernel therefore form one decision tree, and a lookup is a single walk.
 */
public final class ShapeTree<T> {
  /** After this many lookups, a test for the first shape is worth compiling. */
  private static final int HOT = 5000;

  private static final int MAX_COMPILED_PROBES = 128;

  private volatile @Nullable Branch<T> root;
  private volatile @Nullable ShapeTest firstShape;

  /** Counted without a lock, as it is only a hint. */
  private int lookups;

  /** A probe and where its answers lead, or a leaf. Most probes only ever give one answer. */
  private static final class Branch<T> {
    final Probe.@Nullable Answered usual;
    final @Nullable Branch<T> next;
    final T leaf;
    volatile @Nullable Map<Object, Branch<T>> others;

    Branch(Probe.@Nullable Answered usual, @Nullable Branch<T> next, T leaf) {
      this.usual = usual;
      this.next = next;
      this.leaf = leaf;
    }

    @Nullable Branch<T> follow(Probe.Answered usual, Object answer) {
      if (Objects.equals(answer, usual.answer())) return next;
      Map<Object, Branch<T>> known = others;
      return known == null ? null : known.get(answer);
    }
  }

  public @Nullable T find(Bindings bindings) {
    Branch<T> at = root;
    if (at == null) return null;
    if (firstShape == null && ++lookups == HOT) firstShape = testOf(at);
    ShapeTest test = firstShape;
    if (test != null && test.passes(bindings)) return at.leaf;
    try {
      while (at != null && at.usual != null)
        at =
            at.usual.holds(bindings)
                ? at.next
                : at.follow(at.usual, at.usual.probe().read(bindings));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return at == null ? null : at.leaf;
  }

  private @Nullable ShapeTest testOf(Branch<T> first) {
    List<Probe.Answered> steps = new ArrayList<>();
    for (Branch<T> at = first; at != null && at.usual != null; at = at.next) steps.add(at.usual);
    return steps.isEmpty() || steps.size() > MAX_COMPILED_PROBES ? null : new ShapeTest(steps);
  }

  public synchronized void add(Translation translation, T leaf) {
    List<Probe.Answered> steps = translation.shape;
    Branch<T> at = root;
    if (at == null) root = chain(steps, leaf);
    for (int i = 0; at != null && at.usual != null; i++) {
      Branch<T> next = at.follow(at.usual, steps.get(i).answer());
      if (next == null) {
        Map<Object, Branch<T>> others =
            Objects.requireNonNullElseGet(at.others, ConcurrentHashMap::new);
        others.put(steps.get(i).answer(), chain(steps.subList(i + 1, steps.size()), leaf));
        at.others = others;
      }
      at = next;
    }
  }

  private Branch<T> chain(List<Probe.Answered> steps, T leaf) {
    Branch<T> chain = new Branch<>(null, null, leaf);
    for (Probe.Answered step : steps.reversed()) chain = new Branch<>(step, chain, leaf);
    return chain;
  }
}
