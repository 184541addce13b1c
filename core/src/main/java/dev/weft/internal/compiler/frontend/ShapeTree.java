package dev.weft.internal.compiler.frontend;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
  /**
   * After this many walks along a stretch without forks, a test for it is worth compiling. HotSpot
   * takes up to a tenth of a second for one, which then saves half a microsecond.
   */
  public static final int HOT = 200_000;

  private static final int MAX_COMPILED_PROBES = 128;

  private volatile @Nullable Branch<T> root;

  private record Shortcut<T>(ShapeCheck test, Branch<T> end) {}

  /** A probe and where its answers lead, or a leaf. Most probes only ever give one answer. */
  private static final class Branch<T> {
    final Probe.@Nullable Answered usual;
    final @Nullable T leaf;
    volatile @Nullable Branch<T> next;
    volatile @Nullable Map<Object, Branch<T>> others;
    volatile @Nullable Shortcut<T> shortcut;

    /** Of the stretch that starts here. Counted without a lock, as it is only a hint. */
    int walks;

    Branch(Probe.@Nullable Answered usual, @Nullable Branch<T> next, @Nullable T leaf) {
      this.usual = usual;
      this.next = next;
      this.leaf = leaf;
    }

    @Nullable Branch<T> follow(Object answer) {
      if (isUsual(answer)) return next;
      Map<Object, Branch<T>> known = others;
      return known == null ? null : known.get(answer);
    }

    void link(Object answer, @Nullable Branch<T> target) {
      if (isUsual(answer)) {
        next = target;
        return;
      }
      Map<Object, Branch<T>> known = others == null ? new ConcurrentHashMap<>() : others;
      known.compute(answer, (_, _) -> target);
      others = known.isEmpty() ? null : known;
    }

    void dropShortcut() {
      shortcut = null;
      walks = 0;
    }

    private boolean isUsual(Object answer) {
      return usual != null && answer.equals(usual.answer());
    }
  }

  public @Nullable T find(Bindings bindings) {
    Branch<T> at = root;
    try {
      for (boolean starts = true; at != null && at.usual != null; ) {
        Shortcut<T> shortcut = at.shortcut;
        if (shortcut != null && shortcut.test.passes(bindings)) {
          at = shortcut.end;
          starts = true;
        } else if (at.others != null) {
          at = at.follow(at.usual.probe().read(bindings));
          starts = true;
        } else {
          if (starts && shortcut == null && ++at.walks == HOT) shorten(at);
          at = at.usual.holds(bindings) ? at.next : at.follow(at.usual.probe().read(bindings));
          starts = false;
        }
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return at == null ? null : at.leaf;
  }

  private synchronized void shorten(Branch<T> start) {
    List<Probe.Answered> steps = new ArrayList<>();
    Branch<T> at = start;
    for (;
        at != null && at.usual != null && at.others == null && steps.size() < MAX_COMPILED_PROBES;
        at = at.next) steps.add(at.usual);
    if (at != null && steps.size() > 1) start.shortcut = new Shortcut<>(new ShapeCheck(steps), at);
  }

  /** Adds a leaf, unless another thread has added one for its shape. */
  public synchronized void add(Shape shape, T leaf) {
    List<Probe.Answered> steps = shape.steps;
    Branch<T> at = root;
    Branch<T> stretch = null;
    if (at == null) root = chain(steps, leaf);
    for (int i = 0; at != null && at.usual != null; i++) {
      if (at.shortcut != null) stretch = at;
      else if (at.others != null) stretch = null;
      Object answer = steps.get(i).answer();
      Branch<T> next = at.follow(answer);
      if (next == null) {
        at.link(answer, chain(steps.subList(i + 1, steps.size()), leaf));
        // It would fail for the new shape each time.
        if (stretch != null) stretch.dropShortcut();
      }
      at = next;
    }
  }

  /** Removes a leaf, and the branches that led only to it. */
  public synchronized void remove(Shape shape, T leaf) {
    List<Branch<T>> path = new ArrayList<>();
    Branch<T> at = root;
    for (;
        at != null && at.usual != null;
        at = at.follow(shape.steps.get(path.size() - 1).answer())) path.add(at);
    if (at == null || !leaf.equals(at.leaf)) return;
    path.forEach(Branch::dropShortcut);
    for (int i = path.size() - 1; i >= 0; i--) {
      Branch<T> branch = path.get(i);
      branch.link(shape.steps.get(i).answer(), null);
      if (branch.next != null || branch.others != null) return;
    }
    root = null;
  }

  private Branch<T> chain(List<Probe.Answered> steps, T leaf) {
    Branch<T> chain = new Branch<>(null, null, leaf);
    for (Probe.Answered step : steps.reversed()) chain = new Branch<>(step, chain, null);
    return chain;
  }
}
