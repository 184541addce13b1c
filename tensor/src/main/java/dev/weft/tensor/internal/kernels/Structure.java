package dev.weft.tensor.internal.kernels;

import dev.weft.internal.lang.Specialized;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Program} without its arguments. Equal ones are the same object, so a launch finds its
 * kernel by one comparison, and what is planned from the steps is planned once.
 */
@Specialized
public final class Structure {
  /** A compiled kernel keeps its structure alive. */
  private static final Map<Structure, Reference<Structure>> KNOWN = new WeakHashMap<>();

  final Step[] steps;

  /** Boxed, as the compiler unrolls loops over objects. */
  final Integer[] results;

  private final int hash;
  private int cost;
  private Map<Integer, Object> plans = Map.of();

  private Structure(Step[] steps, Integer[] results) {
    this.steps = steps;
    this.results = results;
    hash = Arrays.hashCode(steps) * 31 + Arrays.hashCode(results);
  }

  /** Takes over the arrays. */
  static Structure of(Step[] steps, Integer[] results) {
    Structure fresh = new Structure(steps, results);
    synchronized (KNOWN) {
      Reference<Structure> reference = KNOWN.get(fresh);
      Structure known = reference == null ? null : reference.get();
      if (known != null) return known;
      fresh.cost = Stream.of(steps).mapToInt(Step::cost).sum();
      fresh.plans = new ConcurrentHashMap<>(2);
      KNOWN.put(fresh, new WeakReference<>(fresh));
      return fresh;
    }
  }

  /** The steps, in an order in which they can run. */
  public Stream<Step> steps() {
    return Stream.of(steps);
  }

  /** The register of a result. */
  public int result(int number) {
    return results[number];
  }

  int cost() {
    return cost;
  }

  /** Something that is made from this once for each key, and kept with it. */
  @SuppressWarnings("unchecked") // A key is always used with one type.
  public <T> T plan(int key, IntFunction<T> make) {
    Object known = plans.get(key);
    return (T) (known != null ? known : plans.computeIfAbsent(key, make::apply));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Structure that
            && hash == that.hash
            && Arrays.equals(steps, that.steps)
            && Arrays.equals(results, that.results));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
