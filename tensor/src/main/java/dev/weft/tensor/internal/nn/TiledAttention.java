package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.elements.ElementType.BF16;
import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.F32;
import static dev.weft.tensor.internal.elements.ElementType.F64;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.graph.Lease;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.attention.Backward;
import dev.weft.tensor.internal.kernels.attention.Forward;
import dev.weft.tensor.internal.kernels.attention.Heads;
import dev.weft.tensor.internal.kernels.attention.Mask;
import dev.weft.tensor.internal.kernels.attention.Scores;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands the operands of attention to its tile kernels, where they lie if they can. */
final class TiledAttention {
  /** The kernels count rows in ints, with those that fill up their tiles. */
  private static final long MAX_ROWS = 1 << 29;

  /** With fewer queries, cutting f32 into pieces takes longer than the products. */
  private static final int MIN_SPLIT_ROWS = 32;

  private TiledAttention() {}

  static boolean suits(AttentionCall call) {
    Device device = call.q().device();
    ElementType type = call.q().type();
    long matrices = call.q().extent(0) * call.q().extent(1);
    float scale = (float) call.scale();
    return Tuning.ATTENTION.cooperates(device)
        && type != F64
        && (type != F32 || call.group() * call.q().extent(2) >= MIN_SPLIT_ROWS)
        && call.q().size() > 0
        && scale >= Float.MIN_NORMAL
        && scale <= Float.MAX_VALUE / 2
        && (double) matrices * (Math.max(call.q().extent(2), call.k().extent(2)) + 128) < MAX_ROWS
        && Backward.fits(device, pieces(call.q()), call.q().extent(3), call.v().extent(3))
        && !Derivatives.inForwardMode(device)
        && (call.mask() == null || !Autograd.tracks(call.mask()));
  }

  static Value of(AttentionCall given) {
    Value mask = given.mask();
    AttentionCall call =
        new AttentionCall(
            aligned(given.q()),
            aligned(given.k()),
            aligned(given.v()),
            mask == null
                ? null
                : mask.as(mask.type(), Extents.with(mask.shape(), 3, given.k().extent(2))),
            given.causal(),
            given.scale());
    Value q = call.q();
    boolean tracked = call.operands().stream().anyMatch(Autograd::tracks);
    Forward.Softmax softmax =
        tracked ? Forward.Softmax.of(q.device(), q.size() / q.extent(3)) : null;
    Value result =
        Results.computed(
            q.device(),
            q.type(),
            Extents.with(q.shape(), 3, call.v().extent(3)),
            results -> forward(call, floats(results), softmax));
    if (softmax != null) Autograd.addRule(result, rule -> define(rule, call, result, softmax));
    long size = given.v().extent(3);
    return result.extent(3) == size ? result : ShapeOps.resize(result, 3, size);
  }

  /** With zeros after each row, which change no product. */
  private static Value aligned(Value x) {
    long size = Math.ceilDiv(x.extent(3), Heads.ALIGNMENT) * Heads.ALIGNMENT;
    return size == x.extent(3) ? x : ShapeOps.resize(x, 3, size);
  }

  private static void forward(
      AttentionCall call, DeviceArray<Float> results, Forward.@Nullable Softmax softmax) {
    boolean stacked = call.group() > 1 && call.q().extent(2) < Forward.MAX_STACKED;
    try (Lease lease = Lease.open(results.device())) {
      Heads q = heads(lease, call.q(), stacked ? call.group() : 1);
      new Forward(
              scores(lease, call, stacked), q, heads(lease, call.k(), 1), heads(lease, call.v(), 1))
          .run(results, softmax);
    }
  }

  private static void define(Rule rule, AttentionCall call, Value result, Forward.Softmax softmax) {
    List<Boolean> needs = call.operands().stream().map(rule::needs).toList();
    Value output = rule.save(result);
    Value tops = rule.save(Value.of(softmax.tops()));
    Value totals = rule.save(Value.of(softmax.totals()));
    call.define(
        rule,
        (saved, seed) -> {
          Value means = seed.eval().as(F32).multiply(output.as(F32)).sum(3).eval();
          try (Lease lease = Lease.open(seed.device())) {
            var rows =
                Backward.rows(
                    vector(lease, tops),
                    vector(lease, totals),
                    vector(lease, means),
                    (int) seed.extent(2));
            Backward backward =
                new Backward(
                    scores(lease, saved, false),
                    heads(lease, saved.q(), 1),
                    heads(lease, saved.k(), 1),
                    heads(lease, saved.v(), 1),
                    heads(lease, seed, 1),
                    rows);
            List<DeviceArray<Float>> sums = new ArrayList<>();
            for (Value x : saved.operands().subList(0, 3)) {
              long size = needs.get(sums.size()) ? x.size() : 0;
              sums.add(floats(DeviceArray.uninitialized(x.device(), x.type().storage(), size)));
            }
            if (needs.get(0)) backward.ofQueries(sums.get(0));
            backward.ofKeys(needs.get(1) ? sums.get(1) : null, needs.get(2) ? sums.get(2) : null);
            List<Value> gradients = new ArrayList<>();
            for (int i = 0; i < sums.size(); i++) {
              Value sum = Value.of(sums.get(i));
              gradients.add(needs.get(i) ? sum.reshape(saved.operands().get(i).shape()) : sum);
            }
            return gradients;
          }
        });
  }

  private static Scores scores(Lease lease, AttentionCall call, boolean stacked) {
    Value q = call.q();
    return new Scores(
        (int) q.extent(0),
        (int) q.extent(1),
        (int) call.group(),
        (int) q.extent(2),
        (int) call.k().extent(2),
        (float) call.scale(),
        Const.of(call.causal() && q.extent(2) > 1),
        Const.of(stacked),
        call.mask() == null ? null : mask(lease, call.mask()));
  }

  private static Mask mask(Lease lease, Value mask) {
    boolean packs = mask.type() == BOOL;
    Lease.Place place = lease.place(mask.node(), own -> packs || own.layout().strides()[3] == 1);
    return packs
        ? Mask.packed(dense(place), place.layout())
        : Mask.of(dense(place), place.layout());
  }

  /** With so many heads stacked in each matrix. */
  private static Heads heads(Lease lease, Value x, long stack) {
    int pieces = pieces(x);
    long[] shape = {x.extent(0) * pieces, x.extent(1) / stack, x.extent(2) * stack, x.extent(3)};
    Function<Lease.Place, @Nullable Heads> at =
        place -> {
          Strided layout = place.layout().reshape(shape);
          return layout == null ? null : Heads.of(floats(dense(place)), layout, pieces);
        };
    Lease.Place place =
        lease.place(
            (pieces == 1 ? x : split(x)).node(),
            own -> own.memory().isContiguous() && at.apply(own) != null);
    return Objects.requireNonNull(at.apply(place));
  }

  private static int pieces(Value x) {
    return x.type() == F32 ? Heads.PIECES : 1;
  }

  private static Value split(Value x) {
    Value high = x.as(BF16);
    Value middle = x.subtract(high).as(BF16);
    return ShapeOps.stack(1, high, middle, x.subtract(high).subtract(middle).as(BF16));
  }

  private static DeviceArray<Float> vector(Lease lease, Value x) {
    return floats(dense(lease.place(x.node(), own -> own.layout().isIdentity())));
  }

  private static DeviceArray<Object> dense(Lease.Place place) {
    DeviceArray<Object> memory = place.memory();
    return memory.isContiguous() ? memory : memory.copy().reshape(memory.length());
  }

  @SuppressWarnings("unchecked") // The types up to f32 all compute with Float.
  private static DeviceArray<Float> floats(DeviceArray<?> array) {
    return (DeviceArray<Float>) array;
  }
}
