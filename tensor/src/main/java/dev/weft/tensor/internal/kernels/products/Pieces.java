package dev.weft.tensor.internal.kernels.products;

import dev.weft.Capabilities;
import dev.weft.DType;
import dev.weft.Kernels;
import dev.weft.RegisterTile;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Products of f32 on matrix units for bf16. A float is the sum of three pieces in bf16, and the six
 * greatest products of such pieces have the precision of f32.
 */
@Unchecked
public final class Pieces {
  static final int COUNT = 3;

  /**
   * Each piece is stored this much larger than the one before, so that tiny floats keep their last
   * bits. Twice as much could overflow.
   */
  private static final float SCALE = 0x1p7f;

  private static final float LEAST = 0x1p-133f;
  private static final float GREATEST = 0x1.fep127f;

  /** Matrix units round their sums toward zero, which would add up over a greater depth. */
  private static final int DEPTH_AT_ONCE = 256;

  private Pieces() {}

  /** Whether they would be faster than plain arithmetic, for large enough products. */
  public static boolean suit(Capabilities device, ElementType type) {
    return type == ElementType.F32 && device.matrixTeams();
  }

  /** The first is zero only for a zero and infinite only for an infinity, like the float itself. */
  static Object[] of(float x) {
    float size = Math.max(LEAST, Math.min(Math.abs(x), GREATEST));
    float high = x == 0 || !Float.isFinite(x) ? x : rounded(Math.copySign(size, x));
    float rest = (x - high) * SCALE;
    float middle = rounded(rest);
    return new Object[] {high, middle, (rest - middle) * SCALE};
  }

  private static float rounded(float x) {
    return DType.BF16.convert(DType.F32, x);
  }

  /** The product over so many steps. The small terms come first, and then the greatest. */
  static RegisterTile<Object> sum(
      FactorTile[] a,
      FactorTile[] b,
      int steps,
      Supplier<RegisterTile<Object>> zeros,
      IntConsumer meanwhile) {
    RegisterTile<Object> rest = zeros.get();
    RegisterTile<Object> middle = zeros.get();
    for (int step = 0; step < steps; step++) {
      for (int piece = 0; piece < COUNT; piece++) {
        Kernels.unroll();
        a[piece].load(step);
        b[piece].load(step);
      }
      a[2].multiply(b[0], rest);
      a[1].multiply(b[1], rest);
      a[0].multiply(b[2], rest);
      a[1].multiply(b[0], middle);
      a[0].multiply(b[1], middle);
      meanwhile.accept(step);
    }
    rest.combine(middle, (low, mid) -> ((Float) low / SCALE + (Float) mid) / SCALE);
    RegisterTile<Object> sums = zeros.get();
    int atOnce = DEPTH_AT_ONCE / a[0].depth();
    for (int first = 0; first < steps; first += atOnce) {
      RegisterTile<Object> high = zeros.get();
      for (int step = first; step < Math.min(first + atOnce, steps); step++) {
        a[0].load(step);
        b[0].load(step);
        a[0].multiply(b[0], high);
      }
      sums.combine(high, (sum, more) -> (Float) sum + (Float) more);
    }
    // Beside an infinity, the small terms are NaN or infinite with either sign.
    sums.combine(
        rest,
        (sum, small) -> Float.isFinite((Float) sum) ? (Float) sum + (Float) small : (Float) sum);
    return sums;
  }
}
