package dev.weft.tensor.internal.kernels.batched;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Unchecked;
import java.io.Serializable;

/**
 * The LU factors of a batch in memory.
 *
 * @param scaled room for a second version of a square matrix's, written only if it is needed
 * @param notes {@link #NOTES} numbers for each row
 */
@Unchecked
public record StoredLu<T>(Batch<T> plain, Batch<T> scaled, Batch<Integer> notes) {
  public static final int NOTES = 2 * Elimination.NOTES;

  private interface Part<T, R> extends Serializable {
    R get(Elimination<T> factors, int row, int column);
  }

  /** The determinants of factors that never leave the kernel, as matrices of one element. */
  public static <T> void determinants(Batch<T> a, Batch<T> results) {
    Schedule schedule = schedule(a);
    Elimination.Room<T> room = Elimination.Room.in(schedule, a);
    schedule.launch(group -> room.of(group).factor(_ -> {}).storeDeterminant(results, false));
  }

  public void factor(Batch<T> a) {
    Schedule schedule = schedule(a);
    Elimination.Room<T> room = Elimination.Room.in(schedule, a);
    schedule.launch(
        group -> {
          Elimination<T> own = room.of(group);
          own.factor(
              version -> {
                Elimination<T> stored = version(group, group.task(), version);
                stored.lu().fill(group.writers(), a.rows(), a.columns(), own.lu());
                stored.notes().fill(group.writers(), a.rows(), Elimination.NOTES, own.notes());
              });
          // A rectangle's factors that are out of range are refused when they are asked for.
          if (a.rows() == a.columns() || !own.isFinite()) own.requireSound();
        });
  }

  /** Each result is a matrix of one element. */
  public void determinants(Batch<?> results, boolean logOfMagnitude) {
    Const<Boolean> log = Const.of(logOfMagnitude);
    schedule(results)
        .launch(group -> best(group, group.task()).storeDeterminant(results, log.get()));
  }

  public void lower(Batch<T> results) {
    DType<T> type = plain.type();
    extract(results, (own, i, j) -> j < i ? own.lu().get(i, j) : i == j ? type.one() : type.zero());
  }

  public void upper(Batch<T> results) {
    DType<T> type = plain.type();
    extract(results, (own, i, j) -> j >= i ? own.lu().get(i, j) : type.zero());
  }

  /** Each result is a matrix of one row. */
  public void permutation(Batch<Long> results) {
    extract(results, (own, _, j) -> (long) own.notes().get(j, Elimination.ORDER));
  }

  /** The version that solutions and determinants come from. */
  Elimination<T> best(Group group, long number) {
    return version(group, number, version(group, number, 0).needsScaling() ? 1 : 0);
  }

  private <R> void extract(Batch<R> results, Part<T, R> part) {
    schedule(results)
        .launch(
            group -> {
              Elimination<T> own = version(group, group.task(), 0);
              results.store(group, own.isSound(), (i, j) -> part.get(own, i, j));
              own.requireSound();
            });
  }

  private Elimination<T> version(Group group, long number, int version) {
    return new Elimination<>(
        group,
        plain,
        number,
        version == 0 ? plain.matrix(number) : scaled.matrix(number),
        notes.matrix(number).from(0, version * Elimination.NOTES));
  }

  private static Schedule schedule(Batch<?> a) {
    return Schedule.byRows(a.device(), a.count(), Math.max(a.rows(), a.columns()));
  }
}
