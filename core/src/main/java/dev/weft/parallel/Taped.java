package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.Tape;
import dev.weft.Unchecked;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The primitives under a {@link Tape}. It never sees their kernels, of which it could differentiate
 * some devices' and not others'.
 */
@Unchecked
final class Taped {
  private Taped() {}

  /** Runs work whose results are integers, and so have no derivatives. */
  static void unseen(Device device, Runnable work) {
    Tape.current(device).ifPresentOrElse(tape -> tape.ignoring(work), work);
  }

  /** Runs work that has no rule, unless derivatives would pass through it. */
  static void withoutRule(
      String primitive, List<Input<?>> inputs, List<DeviceArray<?>> outputs, Runnable work) {
    Device device = outputs.getFirst().device();
    Tape tape = Tape.current(device).orElse(null);
    if (tape != null
        && (outputs.stream().anyMatch(tape::tracks)
            || inputs.stream().anyMatch(input -> isTracked(tape, device, input))))
      throw new IllegalStateException(
          "Weft cannot differentiate "
              + primitive
              + ", which uses an array that has derivatives. Of the primitives, only Reduce.all"
              + " with Monoid.sum of f32 or f64 has a rule. Use tape.ignoring, or give it a rule");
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
    unseen(total.device(), work);
    Tape.current(total.device()).ifPresent(tape -> tape.addEquivalent(() -> add(input, total)));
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

  /** What a function reads shows only in a kernel, so this has the tape note one that stores it. */
  private static <T> boolean isTracked(Tape tape, Device device, Input<T> input) {
    DeviceArray<T> array = input.array();
    if (array != null) return tape.tracks(array);
    if (input.type().accumulator().equals(DType.I64)) return false;
    try (DeviceArray<T> probe = DeviceArray.uninitialized(device, input.type(), 1)) {
      tape.addEquivalent(() -> device.forEach(1, _ -> probe.store(0, input.get(0))));
      return tape.tracks(probe);
    }
  }
}
