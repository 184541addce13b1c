package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.stream.IntStream;

/**
 * Where a system's factors lie, for kernels. The fronts are followed by a vector with the
 * reciprocals of U's diagonal, whose signs are S. An indefinite matrix has two more, for each
 * pivot's {@link Choice}. An unsymmetric matrix counts as indefinite, and has all this for each of
 * its sides, first U and then V.
 */
@Unchecked
record Layout(
    Const<Boolean> indefinite,
    Const<Boolean> unsymmetric,
    I32Array firsts,
    I32Array supernodeOf,
    I32Array strides,
    I64Array offsets,
    DevicePattern borders,
    I32Array firstPanels,
    I32Array panelStarts,
    long frontSlots) {
  /** Tiles load 16 bytes at once from rows that start at multiples of this, in any type. */
  static final int ALIGNMENT = 4;

  static Layout upload(
      Supernodes shape, HostPattern borders, boolean indefinite, boolean unsymmetric, Owner owner) {
    long[] offsets = offsets(shape);
    return new Layout(
        Const.of(indefinite),
        Const.of(unsymmetric),
        owner.upload(shape.firsts),
        owner.upload(shape.supernodeOf),
        owner.upload(IntStream.range(0, shape.count()).map(s -> stride(shape, s)).toArray()),
        owner.add(I64Array.of(owner.device(), offsets)),
        DevicePattern.upload(owner, borders),
        owner.upload(shape.firstPanels),
        owner.upload(shape.panelStarts),
        offsets[shape.count()]);
  }

  /** The length of one side of a system's factors. A tile may reach beyond the last front. */
  static long slots(Supernodes shape, boolean indefinite) {
    long vectors = (indefinite ? 3L : 1L) * shape.columns.length;
    return aligned(offsets(shape)[shape.count()] + Math.max(vectors, Products.TILE));
  }

  private static long[] offsets(Supernodes shape) {
    long[] offsets = new long[shape.count() + 1];
    for (int s = 0; s < shape.count(); s++)
      offsets[s + 1] = aligned(offsets[s] + (long) shape.width(s) * stride(shape, s));
    return offsets;
  }

  private static int stride(Supernodes shape, int s) {
    return Plan.isTiled(shape, s) ? (int) aligned(shape.length(s)) : shape.length(s);
  }

  private static long aligned(long slots) {
    return (slots + ALIGNMENT - 1) & -ALIGNMENT;
  }

  int size() {
    return (int) supernodeOf.length();
  }

  boolean hasSigns() {
    return indefinite.get() && !unsymmetric.get();
  }

  /** The factors with a row for each side of each system, which is how a refactorization counts. */
  <T> DeviceArray<T> sides(DeviceArray<T> factors) {
    return unsymmetric.get()
        ? factors.reshape(2 * factors.extent(0), factors.extent(1) / 2)
        : factors;
  }

  /** V or U of each system. A Hermitian matrix has one side for both. */
  <T> DeviceArray<T> side(DeviceArray<T> factors, boolean lower) {
    if (!unsymmetric.get()) return factors;
    return factors.reshape(factors.extent(0), 2, factors.extent(1) / 2).select(1, lower ? 1 : 0);
  }

  int systemOf(int side) {
    return unsymmetric.get() ? side >> 1 : side;
  }

  int twin(int side) {
    return unsymmetric.get() ? side ^ 1 : side;
  }

  /** A supernode's front on the twin of a side, given that on the side itself. */
  <T> Front<T> twin(Front<T> front, int s, DeviceArray<T> sides, int side) {
    return unsymmetric.get() ? front(sides.select(0, twin(side)), s) : front;
  }

  <T> Front<T> front(DeviceArray<T> factors, int s) {
    int first = firsts.get(s);
    int width = firsts.get(s + 1) - first;
    return new Front<>(
        factors.slice(offsets.get(s), factors.length()),
        first,
        width,
        width + borders.end(s) - borders.start(s),
        strides.get(s),
        borders.start(s));
  }

  /** A pivot's row of its front. */
  <T> DeviceArray<T> row(DeviceArray<T> factors, int pivot) {
    int s = supernodeOf.get(pivot);
    long start = offsets.get(s) + (long) (pivot - firsts.get(s)) * strides.get(s);
    return factors.slice(start, start + strides.get(s));
  }

  <T> DeviceArray<T> reciprocals(DeviceArray<T> factors) {
    return vector(factors, 0);
  }

  /** A value times a pivot's element of S. */
  <T> T signed(DeviceArray<T> factors, int pivot, T value) {
    DType<T> type = factors.type();
    boolean negative = hasSigns() && type.real(reciprocals(factors).load(pivot)) < 0;
    return negative ? type.negate(value) : value;
  }

  <T> Choice<T> choice(DeviceArray<T> factors, int pivot) {
    int places = (int) factors.type().real(vector(factors, 1).load(pivot));
    return new Choice<>(places, vector(factors, 2).load(pivot));
  }

  <T> void setChoice(DeviceArray<T> factors, int pivot, Choice<T> choice) {
    vector(factors, 1).store(pivot, factors.type().fromDouble(choice.places()));
    vector(factors, 2).store(pivot, choice.sine());
  }

  <T> DeviceArray<T> vector(DeviceArray<T> factors, int which) {
    long start = frontSlots + (long) which * size();
    return factors.slice(start, start + size());
  }
}
