package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.Unchecked;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The primitives under a {@link Tape} or {@link Tangents}. Those never see their kernels, of which
 * they could differentiate some devices' and not others'.
 */
@Unchecked
final class Taped {
  private Taped() {}

  /**
   * What both modes can do.
   *
   * @param differentiating takes the derivatives of work, which may or may not run
   */
  private record Derivatives(
      Predicate<DeviceArray<?>> tracks,
      Consumer<Runnable> ignoring,
      Consumer<Runnable> differentiating) {
    static Optional<Derivatives> on(Device device) {
      return Tape.current(device)
          .map(tape -> new Derivatives(tape::tracks, tape::ignoring, tape::addEquivalent))
          .or(
              () ->
                  Tangents.current(device)
                      .map(t -> new Derivatives(t::tracks, t::ignoring, Runnable::run)));
    }
  }

  /** Runs work whose results are integers, and so have no derivatives. */
  static void unseen(Device device, Runnable work) {
    Derivatives.on(device).ifPresentOrElse(open -> open.ignoring.accept(work), work);
  }

  /** Runs work that has no rule, unless derivatives would pass through it. */
  static void withoutRule(
      String primitive, List<Input<?>> inputs, List<DeviceArray<?>> outputs, Runnable work) {
    Device device = outputs.getFirst().device();
    Derivatives open = Derivatives.on(device).orElse(null);
    if (open != null
        && (outputs.stream().anyMatch(open.tracks)
            || inputs.stream().anyMatch(input -> isTracked(open, device, input))))
      throw new IllegalStateException(
          "Weft cannot differentiate "
              + primitive
              + ", which uses an array that has derivatives. Of the primitives, only Reduce.all"
              + " with Monoid.sum of f32 or f64 has a rule. Use ignoring, or give it a rule");
    unseen(device, work);
  }

  /** Like {@link #withoutRule}, for work that moves elements between the arrays that are given. */
  static void moving(String primitive, Runnable work, @Nullable DeviceArray<?>... arrays) {
    List<DeviceArray<?>> given = new ArrayList<>();
    for (DeviceArray<?> array : arrays) {
      if (array != null) given.add(array);
    }
    withoutRule(primitive, List.of(), given, work);
  }

  /** Runs the work of {@link Reduce#all}. */
  static <T> void reduction(Input<T> input, Monoid<T> monoid, DeviceArray<T> total, Runnable work) {
    DType<T> type = total.type();
    if (!monoid.isSum() || !(type.equals(DType.F32) || type.equals(DType.F64))) {
      withoutRule("this reduction", List.of(monoid.appliedTo(input)), List.of(total), work);
      return;
    }
    Derivatives.on(total.device())
        .filter(open -> open.tracks.test(total) || isTracked(open, total.device(), input))
        .ifPresent(open -> open.differentiating.accept(() -> add(input, total)));
    unseen(total.device(), work);
  }

  private static <T> void add(Input<T> input, DeviceArray<T> total) {
    total.device().forEach(1, _ -> total.store(0, total.type().zero()));
    total
        .device()
        .forEachLong(
            input.length(),
            i -> {
              if (total instanceof F64Array wide) wide.atomicAdd(0, (Double) input.get(i));
              else ((F32Array) total).atomicAdd(0, (Float) input.get(i));
            });
  }

  /** What a function reads shows only in a kernel, so this has one that might store it. */
  private static <T> boolean isTracked(Derivatives open, Device device, Input<T> input) {
    DeviceArray<T> array = input.array();
    if (array != null) return open.tracks.test(array);
    if (input.type().accumulator().equals(DType.I64)) return false;
    try (DeviceArray<T> probe = DeviceArray.uninitialized(device, input.type(), 0)) {
      open.differentiating.accept(
          () ->
              device.forEach(
                  1,
                  i -> {
                    if (i < probe.length()) probe.store(i, input.get(i));
                  }));
      return open.tracks.test(probe);
    }
  }
}
