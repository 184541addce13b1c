package dev.weft.math;

/** A vector of two floats. */
public record Vec2(float x, float y) {
  /** The origin. */
  public static final Vec2 ZERO = new Vec2(0, 0);

  /** The sum. */
  public Vec2 add(Vec2 v) {
    return new Vec2(x + v.x, y + v.y);
  }

  /** The difference. */
  public Vec2 subtract(Vec2 v) {
    return new Vec2(x - v.x, y - v.y);
  }

  /** The multiple. */
  public Vec2 scale(float factor) {
    return new Vec2(x * factor, y * factor);
  }

  /** The inner product. */
  public float dot(Vec2 v) {
    return x * v.x + y * v.y;
  }

  /** The signed area that the two span. */
  public float cross(Vec2 v) {
    return x * v.y - y * v.x;
  }

  /** The Euclidean length. */
  public float length() {
    return (float) Math.sqrt(dot(this));
  }

  /** The direction, or zero if there is none. The length must be zero or from 1e-19 to 1e19. */
  public Vec2 normalize() {
    float length = length();
    return length == 0 ? ZERO : scale(1 / length);
  }
}
