package dev.weft.internal.frontend;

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
  private final Branch<T> root = new Branch<>();

  private static final class Branch<T> {
    final Map<Object, Branch<T>> children = new ConcurrentHashMap<>(2);
    volatile @Nullable Probe probe;
    volatile @Nullable T leaf;
  }

  public @Nullable T find(Bindings bindings) {
    Branch<T> at = root;
    try {
      for (Probe probe; (probe = at.probe) != null; ) {
        at = at.children.get(probe.read(bindings));
        if (at == null) return null;
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return at.leaf;
  }

  public synchronized void add(Translation translation, T leaf) {
    Branch<T> at = root;
    for (Probe.Answered step : translation.shape) {
      if (at.probe == null) at.probe = step.probe();
      at = at.children.computeIfAbsent(step.answer(), _ -> new Branch<>());
    }
    at.leaf = leaf;
  }
}
