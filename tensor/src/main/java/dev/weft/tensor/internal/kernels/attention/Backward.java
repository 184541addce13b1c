package dev.weft.tensor.internal.kernels.attention;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.FastMath;
import dev.weft.KernelThread;
import dev.weft.RecordArray;
import dev.weft.RegisterTile;
import dev.weft.Unchecked;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The gradients of attention, which compute the weights again. One block makes each sum, so results
 * repeat exactly.
 *
 * <p>For the queries' gradient a block keeps a band of queries and seeds, and goes through the keys
 * and values. For the other two, these pairs change places, and so the scores are transposed.
 *
 * @param seeds the gradient of the result
 * @param rows {@code [batch * heads, queries]}, filled up to whole tiles
 */
@FastMath
@Unchecked
public record Backward(
    Scores scores, Heads q, Heads k, Heads v, Heads seeds, RecordArray<Row> rows) {
  /**
   * What a query's weights need.
   *
   * @param mean the inner product of its seed and its result
   */
  public record Row(float top, float logTotal, float mean, float padding) {}

  /** Whether all kernels of an attention with these sizes fit a device. */
  public static boolean fits(Device device, int pieces, long keySize, long valueSize) {
    long widest = Math.max(keySize, valueSize);
    return widest <= maxSums(pieces)
        && Tiling.of(device, pieces, 1, keySize, valueSize, widest, true) != null;
  }

  /** The columns of sums that leave registers for the scores. */
  private static int maxSums(int pieces) {
    return pieces == 1 ? 256 : 128;
  }

  /** Each argument has an element for each query, in order. */
  public static RecordArray<Row> rows(
      DeviceArray<Float> tops, DeviceArray<Float> totals, DeviceArray<Float> means, int queries) {
    Device device = tops.device();
    int matrices = (int) (tops.length() / queries);
    int padded = Math.ceilDiv(queries, Tiling.MAX_SIDE) * Tiling.MAX_SIDE;
    RecordArray<Row> rows = RecordArray.uninitialized(device, Row.class, matrices, padded);
    device.forEach(
        matrices,
        padded,
        (matrix, i) -> {
          long at = (long) matrix * queries + Math.min(i, queries - 1);
          float logTotal = (float) Math.log(Math.max(totals.load(at), 1)) * Scores.LOG2_E;
          float top = i < queries ? tops.load(at) : Float.POSITIVE_INFINITY;
          rows.set(matrix, i, new Row(top, logTotal, means.load(at), 0));
        });
    return rows;
  }

  /** Fills the vector of the queries' gradient. */
  public void ofQueries(DeviceArray<Float> gradient) {
    launch(Const.of(false), gradient, null);
  }

  /** Likewise for those of the two that are wanted. */
  public void ofKeys(@Nullable DeviceArray<Float> keys, @Nullable DeviceArray<Float> values) {
    boolean apart = k.columns() + v.columns() > maxSums(k.pieces().get());
    if (keys != null) launch(Const.of(true), keys, apart ? null : values);
    if (values != null && (apart || keys == null)) launch(Const.of(true), null, values);
  }

  private void launch(
      Const<Boolean> byKeys,
      @Nullable DeviceArray<Float> factors,
      @Nullable DeviceArray<Float> values) {
    Device device = rows.device();
    int matrices = scores.batches() * scores.heads() / (byKeys.get() ? scores.group() : 1);
    int length = byKeys.get() ? scores.keys() : scores.queries();
    long sums = (factors == null ? 0 : k.columns()) + (values == null ? 0 : v.columns());
    Tiling tiling =
        Objects.requireNonNull(
            Tiling.of(device, k.pieces().get(), length, k.columns(), v.columns(), sums, true));
    Schedule schedule =
        Schedule.of(
            device, matrices, Math.ceilDiv(length, tiling.band().get()), scores.causal().get());
    var first = factors == null ? null : factors.reshape(matrices, length, k.columns());
    var second = values == null ? null : values.reshape(matrices, length, v.columns());
    device.launch(
        tiling.grid(schedule.blocks()), t -> sum(t, tiling, schedule, byKeys.get(), first, second));
  }

  /**
   * @param ofFactors the gradient of the queries or the keys
   */
  private void sum(
      KernelThread t,
      Tiling tiling,
      Schedule schedule,
      boolean byKeys,
      @Nullable DeviceArray<Float> ofFactors,
      @Nullable DeviceArray<Float> ofValues) {
    int band = tiling.band().get();
    int step = tiling.step().get();
    int keySize = tiling.keySize().get();
    int valueSize = tiling.valueSize().get();
    Schedule.Place place = schedule.of(t.block());
    if (schedule.isIdle(place)) return;
    int members = byKeys ? scores.group() : 1;
    int batch = place.matrix() * members / scores.heads();
    int firstHead = place.matrix() * members % scores.heads();
    int keyHead = firstHead / scores.group();
    boolean reversed = schedule.uneven().get() && !byKeys;
    int own = (reversed ? schedule.bands() - 1 - place.band() : place.band()) * band;
    int start = byKeys ? scores.firstQuery(own) / step * step : 0;
    int end = byKeys ? scores.queries() : scores.reach(own + band - 1);
    float factor = scores.factor();

    Factor keptFactors = Factor.of(t, k, band, keySize);
    Factor keptValues = Factor.of(t, v, band, valueSize);
    Factor factors = Factor.of(t, k, step, keySize);
    Factor values = Factor.of(t, v, step, valueSize);
    RegisterTile<Float> factorSums = RegisterTile.accumulator(t, band, keySize);
    RegisterTile<Float> valueSums = RegisterTile.accumulator(t, band, valueSize);
    keptFactors.load(byKeys ? k : q, batch, byKeys ? keyHead : firstHead, own);
    if (ofFactors != null)
      keptValues.load(byKeys ? v : seeds, batch, byKeys ? keyHead : firstHead, own);
    for (int member = 0; member < members; member++) {
      int head = firstHead + member;
      for (int first = start; first < end; first += step) {
        int query = byKeys ? first : own;
        long firstRow = ((long) batch * scores.heads() + head) * rows.extent(1) + query;
        factors.load(byKeys ? q : k, batch, byKeys ? head : keyHead, first);
        RegisterTile<Float> weights = keptFactors.dot(factors);
        values.load(byKeys ? seeds : v, batch, byKeys ? head : keyHead, first);
        RegisterTile<Float> slopes = ofFactors == null ? null : keptValues.dot(values);
        scores.mask(weights, byKeys, batch, head, query, byKeys ? own : first);
        weights.update(
            (i, j, score) -> {
              Row row = rows.get(firstRow + (byKeys ? j : i));
              return (float) Math.pow(2, (score - row.top) * factor - row.logTotal);
            });
        if (slopes != null) {
          slopes.update((i, j, slope) -> slope - rows.get(firstRow + (byKeys ? j : i)).mean);
          slopes.combine(weights, (slope, weight) -> slope * weight);
        }
        if (ofValues != null) values.addWeighted(weights, valueSums);
        if (slopes != null) factors.addWeighted(slopes, factorSums);
      }
    }
    if (ofValues != null) valueSums.store(ofValues.select(0, place.matrix()), own, 0);
    if (ofFactors == null) return;
    factorSums.map(sum -> sum * scores.scale());
    factorSums.store(ofFactors.select(0, place.matrix()), own, 0);
  }
}
