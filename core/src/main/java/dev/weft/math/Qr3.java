package dev.weft.math;

/**
 * A matrix as a rotation {@code q} times an upper triangle {@code r}, whose last pivot alone can be
 * negative.
 */
public record Qr3(Mat3 q, Mat3 r) {
  /** The decomposition of any matrix, by three plane rotations. */
  public static Qr3 of(Mat3 a) {
    float unit = a.unit();
    Mat3 r = a.scale(unit);
    Vec2 first = direction(r.y().x(), r.z().x());
    r = turnLower(r, first);
    Vec2 second = direction(r.x().x(), r.y().x());
    r = Rotations.turn(r, second);
    Vec2 third = direction(r.y().y(), r.z().y());
    r = turnLower(r, third).scale(1 / unit);
    Mat3 back = turnLower(Rotations.turn(turnLower(Mat3.IDENTITY, first), second), third);
    return new Qr3(
        back.transpose(),
        new Mat3(r.x(), new Vec3(0, r.y().y(), r.y().z()), new Vec3(0, 0, r.z().z())));
  }

  private static Mat3 turnLower(Mat3 m, Vec2 turn) {
    return Rotations.cycle(Rotations.cycle(Rotations.turn(Rotations.cycle(m), turn)));
  }

  private static Vec2 direction(float keep, float remove) {
    float length = (float) Math.hypot(keep, remove);
    return length < Float.MIN_NORMAL ? new Vec2(1, 0) : new Vec2(keep / length, remove / length);
  }
}
