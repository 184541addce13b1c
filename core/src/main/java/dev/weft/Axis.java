package dev.weft;

import dev.weft.internal.lang.Specialized;
import dev.weft.internal.lang.Transparent;
import org.jspecify.annotations.Nullable;

/**
 * One axis of a {@link Layout}, and the faster ones after it. A list, so that kernels dissolve it.
 */
@Transparent
final class Axis {
  final long extent;
  final @Nullable Axis next;
  private final long stride;
  @Specialized private final boolean unit;

  Axis(long extent, long stride, @Nullable Axis next) {
    this.extent = extent;
    this.stride = stride;
    this.next = next;
    unit = stride == 1;
  }

  /** An axis that steps over all of the dense ones after it. */
  static Axis dense(long extent, @Nullable Axis next) {
    return new Axis(extent, next == null ? 1 : next.extent * next.stride(), next);
  }

  long stride() {
    return unit ? 1 : stride;
  }

  static int count(@Nullable Axis axis) {
    return axis == null ? 0 : 1 + count(axis.next);
  }

  static long length(@Nullable Axis axis) {
    return axis == null ? 1 : axis.extent * length(axis.next);
  }

  /** Like {@link #length}, but it cannot wrap, and an empty axis counts as one. */
  static double size(@Nullable Axis axis) {
    return axis == null ? 1 : (double) Math.max(axis.extent, 1) * size(axis.next);
  }

  /** The offset of the last element. */
  static long span(@Nullable Axis axis) {
    return axis == null ? 0 : (axis.extent - 1) * axis.stride() + span(axis.next);
  }

  static boolean isDense(@Nullable Axis axis) {
    return axis == null
        || ((axis.extent == 1 || axis.stride() == length(axis.next)) && isDense(axis.next));
  }

  static Axis at(@Nullable Axis axes, int position) {
    Axis found = find(axes, position);
    if (found == null)
      throw new IllegalArgumentException(
          "An array of rank " + count(axes) + " has no axis " + position);
    return found;
  }

  private static @Nullable Axis find(@Nullable Axis axis, int position) {
    return axis == null || position == 0 ? axis : find(axis.next, position - 1);
  }

  /** The list with one axis changed. */
  static @Nullable Axis replace(@Nullable Axis axis, int position, long extent, long stride) {
    if (axis == null) return null;
    return position == 0
        ? new Axis(extent, stride, axis.next)
        : new Axis(axis.extent, axis.stride(), replace(axis.next, position - 1, extent, stride));
  }

  static @Nullable Axis remove(@Nullable Axis axis, int position) {
    if (axis == null) return null;
    return position == 0
        ? axis.next
        : new Axis(axis.extent, axis.stride(), remove(axis.next, position - 1));
  }

  static @Nullable Axis reverse(@Nullable Axis axis, @Nullable Axis tail) {
    return axis == null ? tail : reverse(axis.next, new Axis(axis.extent, axis.stride(), tail));
  }

  static @Nullable Axis scaleStrides(@Nullable Axis axis, int factor) {
    return axis == null
        ? null
        : new Axis(axis.extent, axis.stride() * factor, scaleStrides(axis.next, factor));
  }

  /** Dense axes, with the last one's extent replaced. */
  static Axis withLastExtent(Axis axis, long extent) {
    return axis.next == null
        ? dense(extent, null)
        : dense(axis.extent, withLastExtent(axis.next, extent));
  }
}
