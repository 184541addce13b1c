package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the operands of attention, gives them four axes, and chooses how it is computed. */
public final class AttentionOps {
  private AttentionOps() {}

  /** A scale of NaN stands for the usual one. */
  public static Value attention(
      Value q, Value k, Value v, @Nullable Value mask, boolean causal, double scale) {
    long[] batch = checkedBatch(q, k, v);
    int rank = Math.max(q.rank(), Math.max(k.rank(), v.rank()));
    long[] rows =
        rank == 2 ? new long[] {q.extent(0)} : Extents.append(batch, heads(q), q.extent(-2));
    long[] shape = Extents.append(rows, v.extent(-1));
    if (mask != null) checkMask(q, mask, Extents.append(rows, k.extent(-2)));
    ElementType type = q.type().promote(k.type()).promote(v.type());
    if (Extents.size(shape) == 0 || k.extent(-2) == 0) {
      Value zeros = CreationOps.zeros(q.device(), type, shape);
      Autograd.addRule(
          zeros, rule -> Stream.of(q, k, v, mask == null ? q : mask).forEach(rule::flat));
      return zeros;
    }
    return Results.scoped(
        () -> {
          AttentionCall call =
              new AttentionCall(
                  inBatch(q.as(type), batch),
                  inBatch(k.as(type), batch),
                  inBatch(v.as(type), batch),
                  mask == null ? null : inBatch(mask, oneBatch(mask) ? new long[0] : batch),
                  causal,
                  Double.isNaN(scale) ? 1 / Math.sqrt((double) Math.max(1, q.extent(-1))) : scale);
          Value result =
              TiledAttention.suits(call) ? TiledAttention.of(call) : BandedAttention.of(call);
          return rank == 4 ? result : result.reshape(shape);
        });
  }

  private static long[] checkedBatch(Value q, Value k, Value v) {
    for (Value x : new Value[] {q, k, v}) {
      Checks.requireSameDevice(q, x);
      Checks.requireMatrices("attention", x);
      if (!x.type().isFloatingPoint()) throw Checks.mismatch("attention takes real floats", x);
    }
    if (q.extent(-1) != k.extent(-1))
      throw Checks.mismatch("Queries and keys must be of one size", q, k);
    if (k.extent(-2) != v.extent(-2) || heads(k) != heads(v))
      throw Checks.mismatch("Keys and values must have the same heads and length", k, v);
    if (heads(q) > 0 && (heads(k) == 0 || heads(q) % heads(k) != 0))
      throw Checks.mismatch("The queries' heads must be a multiple of the keys'", q, k);
    long[] batch = Extents.broadcast(batch(q), batch(k));
    if (batch != null) batch = Extents.broadcast(batch, batch(v));
    if (batch == null) throw Checks.mismatch("The batches do not broadcast", q, k, v);
    return batch;
  }

  private static void checkMask(Value q, Value mask, long[] scores) {
    Checks.requireSameDevice(q, mask);
    if (mask.type() != BOOL && !mask.type().isFloatingPoint())
      throw Checks.mismatch("A mask has booleans or real floats", mask);
    if (!Arrays.equals(scores, Extents.broadcast(scores, mask.sharedShape())))
      throw Checks.mismatch(
          "The mask must broadcast to the scores " + Arrays.toString(scores), mask);
  }

  /** With the axes batch, head, row and column. */
  private static Value inBatch(Value x, long[] batch) {
    long[] last = {heads(x), fromEnd(x, 2), fromEnd(x, 1)};
    long[] whole = Extents.append(batch, last);
    Value spread = x.rank() > whole.length ? x : x.as(x.type(), whole);
    return spread.rank() == 4
        ? spread
        : spread.reshape(Extents.splice(last, 0, 0, Extents.size(batch)));
  }

  private static boolean oneBatch(Value x) {
    return Extents.size(batch(x)) == 1;
  }

  private static long[] batch(Value x) {
    return Arrays.copyOf(x.sharedShape(), Math.max(0, x.rank() - 3));
  }

  private static long heads(Value x) {
    return fromEnd(x, 3);
  }

  private static long fromEnd(Value x, int place) {
    return x.rank() < place ? 1 : x.extent(-place);
  }
}
