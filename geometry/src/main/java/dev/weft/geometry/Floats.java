package dev.weft.geometry;

import dev.weft.KernelMath;
import dev.weft.math.Vec3;

/** Vector arithmetic for the inner loops. It fuses explicitly, so all devices agree to the bit. */
final class Floats {
  private Floats() {}

  static float dot(Vec3 a, Vec3 b) {
    return Math.fma(a.x(), b.x(), Math.fma(a.y(), b.y(), a.z() * b.z()));
  }

  static float lengthSquared(Vec3 v) {
    return dot(v, v);
  }

  /** {@code base + factor * v}. */
  static Vec3 addScaled(Vec3 base, float factor, Vec3 v) {
    return new Vec3(
        Math.fma(factor, v.x(), base.x()),
        Math.fma(factor, v.y(), base.y()),
        Math.fma(factor, v.z(), base.z()));
  }

  static float largest(Vec3 v) {
    return Math.max(v.x(), Math.max(v.y(), v.z()));
  }

  static boolean isFinite(Vec3 v) {
    return largest(v.abs()) <= Float.MAX_VALUE;
  }

  /** The same vector as a constant to a tape, since no derivative passes through a search. */
  static Vec3 detach(Vec3 v) {
    return new Vec3(KernelMath.detach(v.x()), KernelMath.detach(v.y()), KernelMath.detach(v.z()));
  }

  static Box3 detach(Box3 box) {
    return new Box3(detach(box.lower()), detach(box.upper()));
  }

  static Ray detach(Ray ray) {
    return new Ray(detach(ray.origin()), detach(ray.direction()));
  }
}
