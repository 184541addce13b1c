package dev.weft.tensor;

import dev.weft.Device;
import dev.weft.tensor.internal.signal.FftOps;

/**
 * Discrete Fourier transforms of any length over one to three axes, or over the last if none is
 * given. The other axes are a batch. Only the inverses are scaled, by one over the number of
 * points.
 *
 * <p>Integers are transformed as f64, and 16-bit floats as f32. {@link Shapes#resize} pads or cuts
 * an axis first. On a GPU the methods throw {@link IllegalStateException} if the vendor's library
 * is missing. An axis without elements gives {@link IllegalArgumentException}. All transforms have
 * gradients.
 */
public final class Fft {
  private Fft() {}

  /** The complex spectrum, in the shape of {@code x}. */
  public static Tensor forward(Tensor x, int... axes) {
    return new Tensor(FftOps.forward(x.value, axes));
  }

  /** The complex signal with this spectrum, in the same shape. */
  public static Tensor inverse(Tensor x, int... axes) {
    return new Tensor(FftOps.inverse(x.value, axes));
  }

  /** The spectrum of a real signal, with only n / 2 + 1 places along the last of the axes. */
  public static Tensor forwardReal(Tensor x, int... axes) {
    return new Tensor(FftOps.forwardReal(x.value, axes));
  }

  /**
   * The inverse of {@link #forwardReal}. The spectrum is cut or padded to suit the length, and the
   * imaginary parts that a real signal cannot have are ignored.
   *
   * @param length of the result along the last of the axes
   */
  public static Tensor inverseReal(Tensor x, long length, int... axes) {
    return new Tensor(FftOps.inverseReal(x.value, length, axes));
  }

  /** Moves frequency 0 to the middle of these axes, or of all if none is given. It is lazy. */
  public static Tensor shift(Tensor x, int... axes) {
    return new Tensor(FftOps.shift(x.value, axes));
  }

  /** The inverse of {@link #shift}. */
  public static Tensor inverseShift(Tensor x, int... axes) {
    return new Tensor(FftOps.inverseShift(x.value, axes));
  }

  /** The f64 frequency of each place of a spectrum, for samples that are {@code spacing} apart. */
  public static Tensor frequencies(Device device, long length, double spacing) {
    return new Tensor(FftOps.frequencies(device, length, spacing));
  }
}
