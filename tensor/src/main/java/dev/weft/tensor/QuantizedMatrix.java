package dev.weft.tensor;

import dev.weft.Scoped;
import dev.weft.tensor.internal.nn.Quantized;

/**
 * The weights {@code [outputs, inputs]} of a linear layer in 8 or 4 bits each. A product with a few
 * rows of activations reads only those bits, and so takes less time than one with 16-bit weights.
 *
 * {@snippet :
 * QuantizedMatrix small = QuantizedMatrix.quantize(weights, 4, 128);
 * Tensor y = small.linear(x);   // about x.matmul(weights.transpose())
 * }
 *
 * <p>Each row is cut into groups with a scale each, and a weight is {@code scale * (code - 2^(bits
 * - 1))}. The matrix owns its codes and scales, and belongs to the scope in which it was made. No
 * method waits for the device.
 */
public final class QuantizedMatrix implements Scoped {
  private final Quantized weights;
  private final Tensor codes;
  private final Tensor scales;

  private QuantizedMatrix(Quantized weights) {
    this.weights = weights;
    codes = new Tensor(weights.codes());
    scales = new Tensor(weights.scales());
  }

  /**
   * Rounds each weight to the nearest multiple of its group's scale, which is the group's greatest
   * magnitude over 127 or 7, as bf16. A group with a weight that is not a finite f32 becomes NaN.
   *
   * @param weights a matrix of real floats, to which no gradient passes
   * @param bits 8 or 4
   * @param groupSize a multiple of 32 that divides the length of a row. That length itself gives
   *     one scale for each row, which suits 8 bits. 32 to 128 suit 4 bits
   * @throws IllegalArgumentException if an argument is not as described, or the matrix is empty
   */
  public static QuantizedMatrix quantize(Tensor weights, int bits, long groupSize) {
    return new QuantizedMatrix(Quantized.from(weights.value, bits, groupSize));
  }

  /**
   * A matrix with copies of {@link #codes} and {@link #scales}, such as those from a file.
   *
   * @throws IllegalArgumentException if their types or shapes do not fit each other and the bits
   */
  public static QuantizedMatrix of(Tensor codes, Tensor scales, int bits) {
    return new QuantizedMatrix(Quantized.of(codes.value, scales.value, bits));
  }

  /** 8 or 4. */
  public int bits() {
    return weights.bits();
  }

  /**
   * The u8 {@code [outputs, inputs * bits / 8]}, which are closed with this matrix. Of two codes in
   * a byte, the first is the low half.
   */
  public Tensor codes() {
    return codes;
  }

  /** The bf16 {@code [outputs, groups]}, which are closed with this matrix. */
  public Tensor scales() {
    return scales;
  }

  /**
   * The weights {@code [outputs, inputs]} in a type of real floats. They are exact in f32.
   *
   * @throws IllegalArgumentException for another type
   */
  public Tensor dequantize(ScalarType type) {
    return new Tensor(weights.dequantize(type.element));
  }

  /**
   * The product of {@code x} with the transposed weights, which has a gradient for {@code x}. Sums
   * are at least f32. For more than 16 rows (128 in the vectors of a CPU), or for f64, the weights
   * are first unpacked into a temporary of the type of {@code x}.
   *
   * @param x real floats {@code [batch..., inputs]}
   * @return {@code [batch..., outputs]} in the type of {@code x}
   * @throws IllegalArgumentException if the type, the shape or the device does not fit
   */
  public Tensor linear(Tensor x) {
    return new Tensor(weights.linear(x.value));
  }

  @Override
  public QuantizedMatrix keep() {
    codes.keep();
    scales.keep();
    return this;
  }

  @Override
  public void close() {
    codes.close();
    scales.close();
  }
}
