package dev.weft;

import dev.weft.internal.graph.Alternation;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Transparent;

/**
 * Two arrays that take turns as the state and the next state.
 *
 * {@snippet :
 * BufferPair<F32Array> heat = BufferPair.of(start, F32Array.zeros(device, start.length()));
 * Graph step = device.record(() -> {
 *   F32Array now = heat.current();
 *   F32Array next = heat.next();
 *   device.forEach(now.length(), i -> next.set(i, now.get(i) / 2));
 *   heat.swap();
 * });
 * }
 *
 * <p>A graph starts each replay from the roles as they are then, and makes the swaps that were
 * recorded. Only a recorded loop or branch that swaps an odd number of times pays for it, by
 * exchanging the contents: take two steps in each round.
 */
@Transparent
public final class BufferPair<A extends DeviceArray<?>> {
  private final A first;
  private final A second;
  private final Alternation roles;

  private BufferPair(A first, A second) {
    this.first = first;
    this.second = second;
    roles = new Alternation(first.handle().allocation(), second.handle().allocation());
  }

  /** A pair of two whole arrays of one type, shape and device. */
  public static <A extends DeviceArray<?>> BufferPair<A> of(A current, A next) {
    current.requireWhole("An array of a pair");
    next.requireWhole("An array of a pair");
    current.requireAlike(next);
    if (current.handle().allocation().overlaps(next.handle().allocation()))
      throw new IllegalArgumentException("The arrays of a pair must not share memory");
    return new BufferPair<>(current, next);
  }

  /** The array that holds the state. Call it on the host, and capture the result. */
  public A current() {
    Intrinsics.hostOnly();
    return roles.isSwapped() ? second : first;
  }

  /** The other array. */
  public A next() {
    Intrinsics.hostOnly();
    return roles.isSwapped() ? first : second;
  }

  /** Makes the next array the current one, and the reverse. */
  public void swap() {
    Intrinsics.hostOnly();
    roles.swap();
  }
}
