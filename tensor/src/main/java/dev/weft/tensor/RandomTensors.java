package dev.weft.tensor;

import dev.weft.Device;
import dev.weft.tensor.internal.statistics.RandomSource;

/**
 * A seeded source of lazy random tensors. Each element depends only on the seed, on how many
 * tensors were drawn before, and on its row-major index. So it has the same bits on every device.
 * In a recorded graph, each replay draws new numbers. Any thread may use a source, and it need not
 * be closed.
 */
public final class RandomTensors {
  private final RandomSource source;

  private RandomTensors(RandomSource source) {
    this.source = source;
  }

  /** A source that has drawn nothing yet. */
  public static RandomTensors of(Device device, long seed) {
    return new RandomTensors(new RandomSource(device, seed));
  }

  /**
   * Floats, or both parts of complex numbers, in [0, 1). Integers and booleans take every value.
   */
  public Tensor uniform(ScalarType type, long... shape) {
    return new Tensor(source.uniform(type.element, shape));
  }

  /**
   * Floats, or both parts of complex numbers, with mean 0 and variance 1.
   *
   * @throws IllegalArgumentException for integers and booleans
   */
  public Tensor normal(ScalarType type, long... shape) {
    return new Tensor(source.normal(type.element, shape));
  }

  /**
   * Numbers of i64 from {@code from} up to {@code to}, with a bias below (to - from) / 2^64. {@code
   * to} itself is never drawn.
   *
   * @throws IllegalArgumentException unless {@code from < to}
   */
  public Tensor integers(long from, long to, long... shape) {
    return new Tensor(source.integers(from, to, shape));
  }

  /** The i64 numbers from 0 up to {@code count} in a random order. */
  public Tensor permutation(long count) {
    return new Tensor(source.permutation(count));
  }

  /**
   * One i64 class for each row of logits, drawn with the probabilities {@code softmax(logits)}. To
   * draw several, broadcast the logits along a new first axis.
   *
   * @param logits floats with the classes along the last axis. Minus infinity is never drawn. A row
   *     whose greatest is not finite gives {@link ArithmeticException} at the first wait after use
   * @return a tensor in the shape of the other axes
   * @throws IllegalArgumentException without a class, or if the logits are not real floats on this
   *     source's device
   */
  public Tensor categorical(Tensor logits) {
    return new Tensor(source.categorical(logits.value));
  }

  /**
   * Floats with each element zero at this rate, and the others divided by {@code 1 - rate}. The
   * mask is never stored. Each call has a new one, and so has each replay of a recorded call.
   *
   * @param rate from 0 to 1. The chance of a zero is its nearest multiple of 2^-16
   * @throws IllegalArgumentException if {@code x} is not of real floats on this source's device
   */
  public Tensor dropout(Tensor x, double rate) {
    return new Tensor(source.dropout(x.value, rate));
  }
}
