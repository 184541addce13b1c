package dev.weft.geometry;

import static dev.weft.geometry.Floats.addScaled;
import static dev.weft.geometry.Floats.dot;
import static dev.weft.geometry.Floats.lengthSquared;

import dev.weft.math.Vec3;

/**
 * A box, and two parallel planes between which its piece of surface lies.
 *
 * <p>The corners of a box stand off a slanted surface by about its own size. So from afar, hundreds
 * of boxes seem nearer than the nearest point. The planes stand off only as the surface curves.
 *
 * @param axis a unit vector across the planes, or zero
 * @param low the least height along the axis, from the box's centre
 * @param area weighs the axis in a join
 */
record Slab(Box3 box, Vec3 axis, float low, float high, float area) {
  /** Packed into an int, the axis has three signed fields, and the planes two unsigned ones. */
  private static final int AXIS_BITS = 6;

  private static final int PLANE_BITS = 7;
  private static final int AXIS_STEPS = (1 << (AXIS_BITS - 1)) - 1;
  private static final int PLANE_STEPS = (1 << PLANE_BITS) - 1;

  /** These cover the rounding of all joins, and of a distance. */
  private static final float MARGIN = 0x1p-16f;

  private static final float SHRINK = 1 - 0x1p-19f;

  private record Interval(float low, float high) {}

  static Slab of(Triangle triangle, Box3 box) {
    Vec3 axis = triangle.normal();
    Vec3 center = box.center();
    float a = dot(axis, triangle.a().subtract(center));
    float b = dot(axis, triangle.b().subtract(center));
    float c = dot(axis, triangle.c().subtract(center));
    return new Slab(
        box, axis, Math.min(a, Math.min(b, c)), Math.max(a, Math.max(b, c)), triangle.area());
  }

  /** One that holds both. The grouping of joins changes only how tightly. */
  Slab join(Slab other) {
    Box3 both = box.union(other.box);
    float total = area + other.area;
    float share = total > 0 ? other.area / total : 0;
    Vec3 mean =
        addScaled(axis.scale(1 - share), Math.copySign(share, dot(axis, other.axis)), other.axis)
            .normalize();
    Interval first = heights(mean, both.center());
    Interval second = other.heights(mean, both.center());
    return new Slab(
        both, mean, Math.min(first.low, second.low), Math.max(first.high, second.high), total);
  }

  /** Bounds along any vector: the planes bound its part along the axis, and the box the rest. */
  private Interval heights(Vec3 direction, Vec3 origin) {
    float along = dot(direction, axis);
    float rest = 0.5f * dot(addScaled(direction, -along, axis).abs(), box.size());
    float base = dot(direction, box.center().subtract(origin));
    return new Interval(
        base - rest + Math.min(along * low, along * high),
        base + rest + Math.max(along * low, along * high));
  }

  /** The planes in 32 bits, moved outwards. Whatever is NaN gives planes that cut nothing off. */
  int pack() {
    Vec3 scaled = axis.scale(AXIS_STEPS / Floats.largest(axis.abs()));
    int x = (int) Math.rint(scaled.x());
    int y = (int) Math.rint(scaled.y());
    int z = (x | y) == 0 ? AXIS_STEPS : (int) Math.rint(scaled.z());
    Vec3 direction = new Vec3(x, y, z);
    Interval heights = heights(direction, box.center());
    float reach = 0.5f * dot(direction.abs(), box.size());
    float margin = MARGIN * AXIS_STEPS * Floats.largest(box.size());
    int below = steps(reach + heights.low - margin, reach);
    int above = steps(reach - heights.high - margin, reach);
    int mask = (1 << AXIS_BITS) - 1;
    int packed = ((x & mask) << AXIS_BITS | (y & mask)) << AXIS_BITS | (z & mask);
    return (packed << PLANE_BITS | below) << PLANE_BITS | above;
  }

  /** How many whole steps a plane lies inside its corner of the box. */
  private static int steps(float gap, float reach) {
    return Math.min(Math.max((int) (gap / reach * (0.5f * PLANE_STEPS)), 0), PLANE_STEPS);
  }

  /**
   * At most the squared distance from a point to what lies in a box and between packed planes. It
   * is the way onto the planes and then the way into the box, which meet at no acute angle.
   */
  static float distanceSquared(Box3 box, int planes, Vec3 point) {
    Vec3 direction = new Vec3(field(planes, 0), field(planes, 1), field(planes, 2));
    Vec3 half = box.size().scale(0.5f);
    Vec3 offset = point.subtract(box.center());
    float reach = dot(direction.abs(), half);
    float step = reach * (2f / PLANE_STEPS);
    float low = Math.fma((float) (planes >> PLANE_BITS & PLANE_STEPS), step, -reach);
    float high = Math.fma((float) (planes & PLANE_STEPS), -step, reach);
    float height = dot(direction, offset);
    float excess = height - Math.min(Math.max(height, low), high);
    float moved = excess / lengthSquared(direction);
    Vec3 outside = addScaled(offset, -moved, direction).abs().subtract(half).max(Vec3.ZERO);
    float byPlanes = SHRINK * Math.fma(moved, excess, lengthSquared(outside));
    float byBox = box.distanceSquared(point);
    return byPlanes > byBox ? byPlanes : byBox;
  }

  private static int field(int planes, int axis) {
    return planes << (axis * AXIS_BITS) >> (Integer.SIZE - AXIS_BITS);
  }
}
