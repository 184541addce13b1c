package dev.weft.sparse.internal.multigrid;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import org.jspecify.annotations.Nullable;

/**
 * The vectors that a level's matrix nearly maps to zero, and that coarser levels must represent.
 *
 * @param vectors in double precision, with all their elements of one row together
 */
@Unchecked
record NearNullSpace(Const<Integer> count, DeviceArray<?> vectors) {
  /** A vector that keeps less of its norm in an aggregate depends on the earlier ones there. */
  private static final double DEPENDENT = 1e-10;

  /**
   * The finest level's, which is zero in the rows that have only a diagonal, such as those of
   * Dirichlet conditions. It waits for the device.
   *
   * @param given each vector as a row, or null for a constant in each row of a block
   */
  static <T> NearNullSpace finest(Owner owner, BlockArrays<T> a, @Nullable DeviceArray<?> given) {
    int rows = a.rows();
    DType<T> type = a.values().type();
    if (given != null) check(given, owner.device(), type, rows);
    int count = given == null ? a.height() : given.rank() == 1 ? 1 : (int) given.extent(0);
    NearNullSpace space = zeros(owner, type, rows, count);
    owner
        .device()
        .forEach(
            rows,
            row -> {
              int entry = a.start(row);
              while (entry < a.end(row)
                  && (a.column(entry) == row || type.isZero(a.value(row, entry)))) entry++;
              for (int k = 0; k < count && entry < a.end(row); k++) {
                if (given != null) space.set(row, k, Scalar.at(given, (long) k * rows + row));
                else if (k == row % a.height()) space.set(row, k, Scalar.of(1));
              }
            });
    return space;
  }

  /** Whether each node has one unknown, both in a matrix and on the level below it. */
  boolean isScalar(BlockArrays<?> a) {
    return count.get() == 1 && a.height() == 1;
  }

  Scalar at(int row, int k) {
    return Scalar.at(vectors, (long) row * count.get() + k);
  }

  /**
   * Factors the vectors' piece in each aggregate as Q R, by Gram-Schmidt done twice. The pieces of
   * Q become the tentative prolongation's values, and those of R the next level's space.
   *
   * @param members the nodes of each aggregate
   */
  <T> NearNullSpace factor(Owner owner, DevicePattern members, BlockArrays<T> tentative) {
    DType<T> type = tentative.values().type();
    NearNullSpace r = zeros(owner, type, members.rows() * count.get(), count.get());
    try (DeviceArray<?> copy = vectors.copy()) {
      NearNullSpace q = new NearNullSpace(count, copy);
      owner
          .device()
          .forEach(
              members.rows(),
              aggregate -> {
                Piece piece = new Piece(q, members, aggregate, tentative.height());
                for (int k = 0; k < count.get(); k++) {
                  Kernels.unroll(1);
                  piece.orthonormalize(k, r);
                  for (int i = 0; i < piece.length(); i++) {
                    int row = piece.row(i);
                    int block = tentative.pattern().start(row / tentative.height());
                    tentative.set(block, row % tentative.height(), k, q.at(row, k).as(type));
                  }
                }
              });
    }
    return r;
  }

  private void set(int row, int k, Scalar value) {
    value.store(vectors, (long) row * count.get() + k);
  }

  private static NearNullSpace zeros(Owner owner, DType<?> type, int rows, int count) {
    return new NearNullSpace(Const.of(count), owner.zeros(Numbers.wide(type), (long) rows * count));
  }

  private static void check(DeviceArray<?> given, Device device, DType<?> type, int rows) {
    boolean real = given.type().equals(DType.F32) || given.type().equals(DType.F64);
    if (!given.device().equals(device)
        || given.extent(given.rank() - 1) != rows
        || !(real || (given.type().isComplex() && type.isComplex())))
      throw new IllegalArgumentException(
          "The near-null space is %s, but the matrix has %d rows of %s on %s"
              .formatted(given, rows, type, device));
    DeviceIndices.refuseFirst(
        device,
        Math.toIntExact(given.length()),
        i -> !Scalar.at(given, i).isFinite(),
        "Element %d of the near-null space (counted from 0) is not finite");
  }

  /** The rows of a space that belong to one aggregate. */
  private record Piece(NearNullSpace q, DevicePattern members, int aggregate, int height) {
    int length() {
      return members.length(aggregate) * height;
    }

    int row(int i) {
      return members.index(members.start(aggregate) + i / height) * height + i % height;
    }

    void orthonormalize(int k, NearNullSpace r) {
      int first = aggregate * q.count.get();
      double before = Math.sqrt(dot(k, k).re());
      for (int round = 0; round < 2 * k; round++) {
        int earlier = round % k;
        Scalar share = dot(earlier, k);
        r.set(first + earlier, k, r.at(first + earlier, k).plus(share));
        for (int i = 0; i < length(); i++)
          q.set(row(i), k, q.at(row(i), k).minus(share.times(q.at(row(i), earlier))));
      }
      double norm = k == 0 ? before : Math.sqrt(dot(k, k).re());
      boolean kept = norm > DEPENDENT * before;
      r.set(first + k, k, Scalar.of(kept ? norm : 0));
      for (int i = 0; i < length(); i++)
        q.set(row(i), k, q.at(row(i), k).times(kept ? 1 / norm : 0));
    }

    private Scalar dot(int j, int k) {
      Scalar sum = Scalar.of(0);
      for (int i = 0; i < length(); i++)
        sum = sum.plus(q.at(row(i), j).conjugate().times(q.at(row(i), k)));
      return sum;
    }
  }
}
