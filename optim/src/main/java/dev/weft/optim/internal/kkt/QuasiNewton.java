package dev.weft.optim.internal.kkt;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.model.Vectors;
import java.util.Arrays;
import java.util.function.BiPredicate;

/**
 * A Hessian that limited-memory BFGS estimates, in the compact form σ I - W M⁻¹ Wᵀ of Byrd, Nocedal
 * and Schnabel. W has the last steps s, each with the change y that it made to the gradient.
 *
 * <p>Only σ goes into the sparse matrix K. The formula of Sherman, Morrison and Woodbury brings in
 * the rest: a solution x for K becomes x + Z (M - Wᵀ Z)⁻¹ Wᵀ x, where Z = K⁻¹ W.
 */
@Unchecked
public final class QuasiNewton {
  private static final int PAIRS = 6;
  private static final double MIN_SCALE = 1e-8;
  private static final double MAX_SCALE = 1e8;

  /** The least cosine between s and y. */
  private static final double MIN_COSINE = 1e-8;

  /** The pairs are forgotten when this many steps in a row had no curvature. */
  private static final int MAX_SKIPS = 2;

  /** σ. */
  public double scale = 1;

  private final Device device;

  /** The columns of W, as rows: s and y in turn. A new pair replaces the oldest. */
  private final F64Array pairs;

  /** Likewise for Z. */
  private final F64Array solved;

  private final RecordArray<Products> latest;

  /** M, and M - Wᵀ Z. */
  private double[][] middle = {};

  private double[][] capacitance = {};
  private int added;
  private int skips;

  record Products(double ss, double sy, double yy) {
    Products plus(Products other) {
      return new Products(ss + other.ss, sy + other.sy, yy + other.yy);
    }
  }

  /** For systems with this many rows. */
  public QuasiNewton(Device device, int size) {
    this.device = device;
    pairs = F64Array.zeros(device, 2 * PAIRS, size);
    solved = F64Array.zeros(device, 2 * PAIRS, size);
    latest = RecordArray.zeros(device, Products.class, 1);
  }

  /** Learns from a step of the first variables, and from the gradient's change along it. */
  public void update(F64Array s, F64Array y) {
    Vectors.reduce(
        latest,
        s.length(),
        new Products(0, 0, 0),
        Products::plus,
        i -> new Products(s.get(i) * s.get(i), s.get(i) * y.get(i), y.get(i) * y.get(i)));
    Products p = Vectors.read(latest);
    double curvature = Math.clamp(Math.abs(p.sy) / p.ss, MIN_SCALE, MAX_SCALE);
    if (p.sy > MIN_COSINE * Math.sqrt(p.ss * p.yy) && p.ss > 0) {
      add(s, y, Math.sqrt(p.ss));
      scale = curvature;
      middle = middle(products(used(pairs), used(pairs)));
      skips = 0;
    } else if (!Double.isNaN(curvature) && (++skips >= MAX_SKIPS || added == 0)) {
      added = 0;
      // A linear program goes on with its true Hessian.
      scale = p.yy == 0 ? 0 : curvature;
    }
  }

  /** Drops the pairs. False if there were none. */
  public boolean forget() {
    boolean any = added > 0;
    added = 0;
    return any;
  }

  /** Takes in new factors of K, through their solve. False if that is too inaccurate. */
  public boolean prepare(BiPredicate<F64Array, F64Array> solve) {
    if (added == 0) return true;
    if (!solve.test(used(pairs), used(solved))) return false;
    capacitance = products(used(pairs), used(solved));
    for (int a = 0; a < middle.length; a++) {
      for (int b = 0; b < middle.length; b++) capacitance[a][b] = middle[a][b] - capacitance[a][b];
    }
    return true;
  }

  /** Turns a solution for K into one for the whole estimate. */
  public void correct(F64Array x) {
    if (added == 0) return;
    double[] weights = solve(capacitance, products(x.reshape(1, x.length()), used(pairs))[0]);
    device.forEach(
        x.length(),
        i -> {
          double sum = 0;
          for (int k = 0; k < weights.length; k++) sum += weights[k] * solved.get(k, i);
          x.set(i, x.get(i) + sum);
        });
  }

  /** A pair means the same at any length, and unit steps keep M well scaled. */
  private void add(F64Array s, F64Array y, double length) {
    int row = 2 * (added++ % PAIRS);
    device.forEach(
        s.length(),
        i -> {
          pairs.set(row, i, s.get(i) / length);
          pairs.set(row + 1, i, y.get(i) / length);
        });
  }

  /** [SᵀS / σ, L / σ; Lᵀ / σ, -D], where L has each s times the older y, and D times its own. */
  private double[][] middle(double[][] gram) {
    double[][] m = new double[gram.length][gram.length];
    for (int s = 0; s < m.length; s += 2) {
      m[s + 1][s + 1] = -gram[s][s + 1];
      for (int t = 0; t < m.length; t += 2) {
        m[s][t] = gram[s][t] / scale;
        if (age(t) > age(s)) m[s][t + 1] = m[t + 1][s] = gram[s][t + 1] / scale;
      }
    }
    return m;
  }

  private int age(int row) {
    return Math.floorMod(added - 1 - row / 2, PAIRS);
  }

  private F64Array used(F64Array rows) {
    return rows.slice(0, 2L * Math.min(added, PAIRS));
  }

  /** Each row of a times each row of b. It waits. */
  private double[][] products(F64Array a, F64Array b) {
    int width = (int) b.extent(0);
    double[][] table = new double[(int) a.extent(0)][width];
    int count = table.length * width;
    try (F64Array sums = F64Array.uninitialized(device, count)) {
      Gram.of(a, b, sums);
      double[] flat = sums.toArray();
      for (int k = 0; k < count; k++) table[k / width][k % width] = flat[k];
    }
    return table;
  }

  /** Gauss-Jordan elimination with partial pivoting. */
  private static double[] solve(double[][] matrix, double[] b) {
    int n = b.length;
    double[][] rows = new double[n][];
    for (int i = 0; i < n; i++) rows[i] = Vectors.concat(matrix[i], new double[] {b[i]});
    for (int k = 0; k < n; k++) {
      int best = k;
      for (int i = k; i < n; i++) if (Math.abs(rows[i][k]) > Math.abs(rows[best][k])) best = i;
      double[] pivot = rows[best];
      rows[best] = rows[k];
      rows[k] = pivot;
      for (int i = 0; i < n; i++) {
        double factor = i == k ? 0 : rows[i][k] / pivot[k];
        for (int j = k; j <= n; j++) rows[i][j] -= factor * pivot[j];
      }
    }
    double[] x = new double[n];
    Arrays.setAll(x, i -> rows[i][n] / rows[i][i]);
    return x;
  }
}
