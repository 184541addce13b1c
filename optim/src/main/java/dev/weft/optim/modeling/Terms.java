package dev.weft.optim.modeling;

import static dev.weft.internal.lang.Partials.MAX_VARIABLES;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.internal.lang.Transparent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Families of terms on a device. Several share a kernel, which saves launches and compiling. */
final class Terms {
  static final int MAX_ENTRIES = Integer.MAX_VALUE - 8;

  /** They share the 512 values that a kernel can capture. */
  private static final int FAMILIES_PER_KERNEL = 8;

  /** The length of a row of {@link TermRun.Structure#forms}. */
  private static final int FORM = 2 + MAX_VARIABLES * (MAX_VARIABLES + 1) / 2;

  /** The sum and the variable of each first derivative, and the two variables of each second. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Pattern(int[] rows, int[] variables, int[] firsts, int[] seconds) {}

  private final Device device;
  private final int model;
  private final List<Family> families;

  /** One for each family, and then an empty one where they end. */
  private final Placed[] placed;

  private final int[][] pairs;
  private final I32Array reads;

  /** Finds each family's form from its first term, and then the reads of all terms. */
  Terms(Owner owner, int model, List<Family> all, double[] start) {
    device = owner.device();
    this.model = model;
    families = all.stream().filter(family -> family.count() > 0).toList();
    int count = families.size();
    try (F64Array x = F64Array.of(device, start);
        I32Array forms = I32Array.zeros(device, count, FORM);
        I32Array trial = I32Array.uninitialized(device, (long) count * MAX_VARIABLES)) {
      TermRun.Results structure = new TermRun.Structure(forms);
      launch(
          place(_ -> 1, _ -> MAX_VARIABLES, _ -> 0), new TermRun.Task(model, x, trial, structure));
      int[] found = forms.toArray();
      pairs = new int[count][];
      Arrays.setAll(
          pairs, f -> Arrays.copyOfRange(found, f * FORM + 2, f * FORM + 2 + found[f * FORM + 1]));
      placed = place(f -> families.get(f).count(), f -> found[f * FORM], f -> pairs[f].length);
      reads = owner.ints(slopeCount());
      reads.fill(TermRun.UNREAD);
      launch(placed, new TermRun.Task(model, x, reads, structure));
    }
  }

  int count() {
    return placed[families.size()].firstTerm();
  }

  int slopeCount() {
    return placed[families.size()].firstSlope();
  }

  int curvatureCount() {
    return placed[families.size()].firstCurvature();
  }

  /** The sum that each term goes to. */
  int[] rows() {
    return families.stream().flatMapToInt(family -> IntStream.of(family.rows())).toArray();
  }

  void values(F64Array x, F64Array values) {
    launch(placed, new TermRun.Task(model, x, reads, new TermRun.Values(values)));
  }

  void slopes(F64Array x, F64Array slopes) {
    launch(placed, new TermRun.Task(model, x, reads, new TermRun.Slopes(slopes)));
  }

  void curvatures(F64Array x, TermRun.Weights weights, F64Array curvatures) {
    if (curvatureCount() == 0) return;
    launch(placed, new TermRun.Task(model, x, reads, new TermRun.Curvatures(weights, curvatures)));
  }

  /** A read that a term does not come to has a zero, which is put with another of its reads. */
  Pattern pattern() {
    Pattern pattern =
        new Pattern(
            new int[slopeCount()],
            reads.toArray(),
            new int[curvatureCount()],
            new int[curvatureCount()]);
    int[] variables = pattern.variables;
    for (int f = 0; f < families.size(); f++) {
      Placed family = placed[f];
      int end = placed[f + 1].firstSlope();
      for (int index = 0; index < family.count(); index++) {
        int other = 0;
        for (int at = family.slope(index, 0); at < end; at += family.count())
          other = Math.max(other, variables[at]);
        for (int at = family.slope(index, 0); at < end; at += family.count()) {
          pattern.rows[at] = families.get(f).rows()[index];
          if (variables[at] == TermRun.UNREAD) variables[at] = other;
        }
        for (int k = 0; k < pairs[f].length; k++) {
          int at = family.curvature(index, k);
          pattern.firsts[at] = variables[family.slope(index, pairs[f][k] / MAX_VARIABLES)];
          pattern.seconds[at] = variables[family.slope(index, pairs[f][k] % MAX_VARIABLES)];
        }
      }
    }
    return pattern;
  }

  private Placed[] place(
      IntUnaryOperator terms, IntUnaryOperator slopes, IntUnaryOperator seconds) {
    List<Placed> all = new ArrayList<>();
    long term = 0;
    long slope = 0;
    long second = 0;
    for (int f = 0; f < families.size(); f++) {
      long count = terms.applyAsInt(f);
      all.add(
          new Placed(
              families.get(f).term(), f, (int) count, (int) term, (int) slope, (int) second));
      term += count;
      slope += count * slopes.applyAsInt(f);
      second += count * seconds.applyAsInt(f);
      if (Math.max(term, Math.max(slope, second)) > MAX_ENTRIES / 2)
        throw new IllegalArgumentException(
            "An objective, or the constraints, can have at most "
                + MAX_ENTRIES / 2
                + " terms, and as many derivatives of each order");
    }
    all.add(new Placed(_ -> 0, families.size(), 0, (int) term, (int) slope, (int) second));
    return all.toArray(Placed[]::new);
  }

  private void launch(Placed[] all, TermRun.Task task) {
    for (int from = 0; from < families.size(); from += FAMILIES_PER_KERNEL) {
      int to = Math.min(from + FAMILIES_PER_KERNEL, families.size());
      Group group = new Group(task, Arrays.copyOfRange(all, from, to));
      device.forEach(all[to].firstTerm() - all[from].firstTerm(), group::run);
    }
  }

  @Transparent
  @SuppressWarnings("ArrayRecordComponent") // A kernel walks it.
  private record Group(TermRun.Task task, Placed[] families) {
    void run(int term) {
      for (Placed family : families) {
        int index = families[0].firstTerm() + term - family.firstTerm();
        if (index >= 0 && index < family.count()) new TermRun(task, family, index).run();
      }
    }
  }
}
