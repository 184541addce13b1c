package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.I64;
import static dev.weft.tensor.ScalarType.U64;

import dev.weft.Const;
import java.util.List;

/**
 * Causal filters along the last axis, and filters by rank. The other axes are a batch, which
 * broadcasts with that of the coefficients. Linear filters have the types of {@link Convolutions}.
 */
public final class Filters {
  private Filters() {}

  /** {@code y[n] = b[0] x[n] + b[1] x[n - 1] + ...}, with zeros before the start. */
  public static Tensor fir(Tensor x, Tensor b) {
    return Results.scoped(() -> Correlation.causal(x, b).compute());
  }

  /**
   * The y with {@code a[0] y[n] + a[1] y[n - 1] + ... = b[0] x[n] + b[1] x[n - 1] + ...}, from
   * rest. It is computed in double precision, and has no gradient. Orders above 2 are more accurate
   * as {@link #sections}, and only those up to 2 share one line among threads.
   *
   * @param a up to 65 coefficients, of which the first is not zero
   */
  public static Tensor iir(Tensor x, Tensor b, Tensor a) {
    ScalarType type = x.type().promote(b.type()).promote(a.type()).fractional();
    return Gradients.refusing(
        "an IIR filter",
        List.of(x, b, a),
        () -> Results.scoped(() -> Recurrence.solve(fir(x.as(type.promote(F64)), b), a, type)));
  }

  /**
   * One {@link #iir} filter of order 2 after another.
   *
   * @param sections a matrix with a row {@code b0 b1 b2 a0 a1 a2} for each, as in SciPy
   */
  public static Tensor sections(Tensor x, Tensor sections) {
    if (sections.rank() != 2 || sections.extent(1) != 6)
      throw Extents.mismatch("The sections must be a matrix of 6 columns", sections);
    ScalarType type = x.type().promote(sections.type()).fractional();
    return Results.scoped(
        () -> {
          Tensor y = x.cast(type.promote(F64));
          for (long i = 0; i < sections.extent(0); i++) {
            try (Tensor input = y) {
              Tensor section = sections.get(i);
              y = iir(input, section.get(Index.to(3)), section.get(Index.from(3)));
            }
          }
          return y.cast(type);
        });
  }

  /** The median in a window of these extents, with the defaults of {@link Stencil#of}. */
  public static Tensor median(Tensor x, int... window) {
    return median(x, Stencil.of(window));
  }

  /** The median of each window. Of an even number of elements it is the greater middle one. */
  public static Tensor median(Tensor x, Stencil window) {
    return rank(x, window, window.elements() / 2);
  }

  /**
   * The element of each window that has this position when they are sorted, or NaN if any is. It
   * keeps the type, and has no gradient.
   */
  public static Tensor rank(Tensor x, Stencil window, int rank) {
    Takes.REALS.require("A filter by rank", x);
    if (rank < 0 || rank >= window.elements())
      throw new IllegalArgumentException(
          "A window of " + window.elements() + " elements has no rank " + rank);
    if (!Scalars.fits(x.type(), window.fill()))
      throw Extents.mismatch("The fill " + window.fill() + " does not fit the type", x);
    return Gradients.refusing(
        "a filter by rank", x, () -> Results.scoped(() -> select(x, window, rank)));
  }

  private static Tensor select(Tensor x, Stencil window, int rank) {
    ScalarType type = x.type();
    // The fill must have its place among the elements, so it is cast to their type and not a wider.
    long fill = type.isExact() ? type.toLong(Scalars.element(type, window.fill())) : 0;
    if (type == U64) {
      Tensor signed = x.cast(I64).xor(Long.MIN_VALUE);
      Stencil shifted = window.withFillKeepingPadding(fill ^ Long.MIN_VALUE);
      return select(signed, shifted, rank).xor(Long.MIN_VALUE).cast(U64);
    }
    ScalarType working = type.isExact() ? type.promote(I32) : type.widened();
    int bits = Byte.SIZE * (type.isExact() ? type : working).bytes();
    long least = type.isExact() ? type.toLong(type.extreme(false)) : 0;
    return (type.isExact() ? window.withFillKeepingPadding(fill) : window)
        .run(
            x.as(working),
            type,
            window.elements() <= RankNetwork.MAX_ELEMENTS
                ? new RankNetwork(working.boxes(), Const.of(rank), Const.of(window.elements()))
                : new RankByBits(working.boxes(), rank, Const.of(bits), least));
  }
}
