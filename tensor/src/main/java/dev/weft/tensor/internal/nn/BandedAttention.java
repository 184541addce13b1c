package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.ops.Subscript.ALL;

import dev.weft.Scope;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.linalg.ProductOps;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Subscript;
import dev.weft.tensor.internal.ops.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Attention by matrix products, for one band of queries after another. It serves what tiles do not,
 * and the scores of a band take a fixed amount of memory.
 */
final class BandedAttention {
  /** On a CPU they stay in the cache, and on a GPU they outweigh the launches. */
  private static final long HOST_SCORES = 1 << 20;

  private static final long DEVICE_SCORES = 1 << 25;

  /** Narrow causal bands skip more of the hidden keys. */
  private static final long CAUSAL_ROWS = 256;

  private final AttentionCall call;
  private final ElementType wide;
  private final long queries;
  private final long keys;

  /** Which part of each axis a band takes. Its keys start with the first. */
  private record Band(
      Subscript batches,
      Subscript heads,
      Subscript keyHeads,
      long firstRow,
      long endRow,
      long reach) {
    Subscript[] ofQueries() {
      return new Subscript[] {batches, heads, range(firstRow, endRow)};
    }

    Subscript[] ofKeys() {
      return new Subscript[] {batches, keyHeads, Subscript.to(reach)};
    }

    Subscript[] ofMask(Value mask) {
      Subscript[] all = {batches, heads, range(firstRow, endRow), Subscript.to(reach)};
      for (int axis = 0; axis < all.length; axis++) {
        if (mask.extent(axis) == 1) all[axis] = ALL;
      }
      return all;
    }
  }

  private BandedAttention(AttentionCall call) {
    this.call = call;
    wide = call.q().type().widened();
    queries = call.q().extent(2);
    keys = call.k().extent(2);
  }

  static Value of(AttentionCall call) {
    Value result = Autograd.ignoring(call.q().device(), new BandedAttention(call)::forward);
    Autograd.addRule(
        result,
        rule -> {
          boolean ofMask = call.mask() != null && rule.needs(call.mask());
          call.define(rule, (saved, seed) -> new BandedAttention(saved).backward(seed, ofMask));
        });
    return result;
  }

  private Value forward() {
    Value q = call.q();
    Value result =
        CreationOps.zeros(
            q.device(), q.type(), q.extent(0), q.extent(1), queries, call.v().extent(3));
    forEachBand(
        band -> {
          Value powers = powers(band);
          Value sums = ProductOps.matmul(powers, ofKeys(call.v(), band));
          result.set(apart(sums.divide(total(powers))).as(q.type()), band.ofQueries());
        });
    return result;
  }

  private List<Value> backward(Value seed, boolean ofMask) {
    List<Value> sums = new ArrayList<>();
    for (Value x : call.operands()) sums.add(CreationOps.zeros(x.device(), wide, x.shape()));
    forEachBand(
        band -> {
          Value powers = powers(band);
          Value weights = powers.divide(total(powers)).eval();
          Value seeds = ofQueries(seed, band);
          Value slopes = ProductOps.matmul(seeds, transposed(ofKeys(call.v(), band)));
          Value mean = weights.multiply(slopes).sum(3).expandDims(3);
          Value ofScores = weights.multiply(slopes.subtract(mean)).eval();
          Value ofQueries = ProductOps.matmul(ofScores, ofKeys(call.k(), band));
          Value ofKeys = ProductOps.matmul(transposed(ofScores), ofQueries(call.q(), band));
          sums.get(0).set(apart(ofQueries).multiply(call.scale()), band.ofQueries());
          add(sums.get(1), band.ofKeys(), ofKeys.multiply(call.scale()));
          add(sums.get(2), band.ofKeys(), ProductOps.matmul(transposed(weights), seeds));
          if (ofMask) add(sums.get(3), band.ofMask(sums.get(3)), apart(ofScores));
        });
    return sums;
  }

  private void forEachBand(Consumer<Band> action) {
    long room = Tuning.ATTENTION.cooperates(call.q().device()) ? DEVICE_SCORES : HOST_SCORES;
    long group = call.group();
    long keyHeads = call.k().extent(1);
    long most = call.causal() ? Math.min(queries, CAUSAL_ROWS) : queries;
    long rows = Math.clamp(room / (group * keys), 1, most);
    // The keys and values of a band may be copied too.
    long each = keys * Math.max(group * rows, wide == call.q().type() ? 0 : call.k().extent(3));
    long heads = Math.clamp(room / each, 1, keyHeads);
    long batches = Math.max(1, room / (each * heads));
    for (long batch = 0; batch < call.q().extent(0); batch += batches) {
      for (long head = 0; head < keyHeads; head += heads) {
        for (long row = 0; row < queries; row += rows) {
          long end = Math.min(queries, row + rows);
          try (var _ = Scope.open()) {
            action.accept(
                new Band(
                    range(batch, batch + batches),
                    range(head * group, (head + heads) * group),
                    range(head, head + heads),
                    row,
                    end,
                    call.causal() ? Math.max(1, end + keys - queries) : keys));
          }
        }
      }
    }
  }

  /** The weights before they are divided by their total. A query that sees no key gets zeros. */
  private Value powers(Band band) {
    Value products =
        ProductOps.matmul(ofQueries(call.q(), band), transposed(ofKeys(call.k(), band)));
    Value scores = apart(products).multiply(call.scale());
    Value hidden = scores.scalar(Double.NEGATIVE_INFINITY);
    if (call.mask() != null) {
      Value mask = call.mask().get(band.ofMask(call.mask()));
      scores =
          mask.type() == BOOL
              ? ElementwiseOps.where(mask, scores, hidden)
              : scores.add(mask.as(wide));
    }
    if (call.causal()) {
      long shift = keys - queries;
      Value last =
          CreationOps.range(scores.device(), band.firstRow + shift, band.endRow + shift, 1);
      Value seen =
          last.expandDims(1).greaterOrEqual(CreationOps.range(scores.device(), band.reach));
      scores = ElementwiseOps.where(seen, scores, hidden);
    }
    double least = wide == ElementType.F32 ? -Float.MAX_VALUE : -Double.MAX_VALUE;
    Value top = scores.max(3).maximum(least).expandDims(3);
    return scores.subtract(top).exp().eval().reshape(products.shape());
  }

  private static Value total(Value powers) {
    return powers.sum(3).maximum(1).expandDims(3);
  }

  /** A band's rows, with the heads of each group stacked in one matrix. */
  private Value ofQueries(Value x, Band band) {
    Value part = x.get(band.ofQueries()).as(wide);
    long group = call.group();
    return part.reshape(
        part.extent(0), part.extent(1) / group, part.extent(2) * group, x.extent(3));
  }

  /** Undoes the stacking. */
  private Value apart(Value x) {
    long group = call.group();
    return x.reshape(x.extent(0), x.extent(1) * group, x.extent(2) / group, x.extent(3));
  }

  private Value ofKeys(Value x, Band band) {
    Value part = x.get(band.ofKeys()).as(wide);
    // A CPU's product transposes faster than a cast would, and can read a stored view in place.
    return x.type() != wide && Tuning.hasVectors(x.device()) ? part.eval() : part;
  }

  private static void add(Value sums, Subscript[] place, Value share) {
    Value before = sums.get(place);
    sums.set(before.add(ReductionRules.summedTo(before.shape(), share)).eval(), place);
  }

  private static Value transposed(Value x) {
    return ShapeOps.swapAxes(x, 2, 3);
  }

  private static Subscript range(long from, long to) {
    return new Subscript.Range(from, to, 1);
  }
}
