package dev.weft.geometry;

import dev.weft.I32Array;
import dev.weft.RecordArray;
import dev.weft.math.Vec3;
import java.lang.foreign.MemorySegment;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Triangles on the host, with finite points and indices in range. It never changes. */
public final class HostMesh {
  final float[] coordinates;
  final int[] indices;

  HostMesh(float[] coordinates, int[] indices) {
    this.coordinates = coordinates;
    this.indices = indices;
    long points = Checks.triples("coordinates", coordinates.length);
    Checks.triples("indices", indices.length);
    for (int i = 0; i < coordinates.length; i++) {
      if (!Float.isFinite(coordinates[i]))
        throw new IllegalArgumentException(
            "Point " + i / 3 + " has the coordinate " + coordinates[i]);
    }
    for (int i = 0; i < indices.length; i++) {
      if (indices[i] < 0 || indices[i] >= points)
        throw new IllegalArgumentException(
            "Triangle %d uses point %d, but there are %d points"
                .formatted(i / 3, indices[i], points));
    }
  }

  /**
   * Copies x, y and z for each point, and three points for each triangle.
   *
   * @throws IllegalArgumentException if a coordinate is not finite or an index is out of range
   */
  public static HostMesh of(float[] coordinates, int[] indices) {
    return new HostMesh(coordinates.clone(), indices.clone());
  }

  /** The same from a device, for which it waits. */
  public static HostMesh of(RecordArray<Vec3> points, I32Array indices) {
    float[] coordinates = new float[Math.toIntExact(3 * points.length())];
    points.copyInto(MemorySegment.ofArray(coordinates));
    return new HostMesh(coordinates, indices.toArray());
  }

  /** The number of points, used or not. */
  public int pointCount() {
    return coordinates.length / 3;
  }

  /** The number of triangles. */
  public int triangleCount() {
    return indices.length / 3;
  }

  /** A copy of x, y and z for each point. */
  public float[] coordinates() {
    return coordinates.clone();
  }

  /** A copy of the three points of each triangle. */
  public int[] indices() {
    return indices.clone();
  }

  /** One point. */
  public Vec3 point(int number) {
    return new Vec3(
        coordinates[3 * number], coordinates[3 * number + 1], coordinates[3 * number + 2]);
  }

  /** One triangle. */
  public Triangle triangle(int number) {
    return new Triangle(
        point(indices[3 * number]), point(indices[3 * number + 1]), point(indices[3 * number + 2]));
  }

  /** The box around the triangles. */
  public Box3 bounds() {
    return IntStream.of(indices).mapToObj(i -> Box3.of(point(i))).reduce(Box3.EMPTY, Box3::union);
  }

  /** The area, in double precision. */
  public double area() {
    return sum(t -> Math.hypot(cross(t, 0), Math.hypot(cross(t, 1), cross(t, 2)))) / 2;
  }

  /**
   * The signed volume of the cones from the origin to the triangles, in double precision. For a
   * closed surface that faces outwards, that is what it encloses.
   */
  public double volume() {
    return sum(t -> t.a().x() * cross(t, 0) + t.a().y() * cross(t, 1) + t.a().z() * cross(t, 2))
        / 6;
  }

  private double sum(ToDoubleFunction<Triangle> term) {
    return IntStream.range(0, triangleCount()).mapToObj(this::triangle).mapToDouble(term).sum();
  }

  /** A component of the cross product of two edges. */
  private static double cross(Triangle t, int axis) {
    int i = (axis + 1) % 3;
    int j = (axis + 2) % 3;
    double ai = t.a().get(i);
    double aj = t.a().get(j);
    return (t.b().get(i) - ai) * (t.c().get(j) - aj) - (t.b().get(j) - aj) * (t.c().get(i) - ai);
  }
}
