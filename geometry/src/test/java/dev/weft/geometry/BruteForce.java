package dev.weft.geometry;

import dev.weft.math.Vec3;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Queries that try every triangle, in double precision and by other methods than the library's. */
final class BruteForce {
  private record Point(double x, double y, double z) {
    static Point of(Vec3 v) {
      return new Point(v.x(), v.y(), v.z());
    }

    Point plus(double factor, Point p) {
      return new Point(x + factor * p.x, y + factor * p.y, z + factor * p.z);
    }

    Point minus(Point p) {
      return plus(-1, p);
    }

    Point cross(Point p) {
      return new Point(y * p.z - z * p.y, z * p.x - x * p.z, x * p.y - y * p.x);
    }

    double dot(Point p) {
      return x * p.x + y * p.y + z * p.z;
    }

    double length() {
      return Math.sqrt(dot(this));
    }

    double get(int axis) {
      return axis == 0 ? x : axis == 1 ? y : z;
    }
  }

  private final List<List<Point>> triangles;

  BruteForce(HostMesh mesh) {
    triangles =
        IntStream.range(0, mesh.triangleCount())
            .mapToObj(mesh::triangle)
            .map(t -> List.of(Point.of(t.a()), Point.of(t.b()), Point.of(t.c())))
            .toList();
  }

  /** The test of Möller and Trumbore. */
  double firstHit(Ray ray) {
    Point direction = Point.of(ray.direction());
    double first = Double.POSITIVE_INFINITY;
    for (List<Point> t : triangles) {
      Point ab = t.get(1).minus(t.get(0));
      Point ac = t.get(2).minus(t.get(0));
      Point offset = Point.of(ray.origin()).minus(t.get(0));
      Point p = direction.cross(ac);
      double u = offset.dot(p) / ab.dot(p);
      if (!(u >= 0 && u <= 1)) continue;
      double v = direction.dot(offset.cross(ab)) / ab.dot(p);
      double distance = ac.dot(offset.cross(ab)) / ab.dot(p);
      if (v >= 0 && u + v <= 1 && distance >= 0) first = Math.min(first, distance);
    }
    return first;
  }

  double distance(Vec3 point) {
    return IntStream.range(0, triangles.size())
        .mapToDouble(t -> distance(t, point))
        .min()
        .orElseThrow();
  }

  double distance(int triangle, Vec3 point) {
    List<Point> t = triangles.get(triangle);
    Point normal = t.get(1).minus(t.get(0)).cross(t.get(2).minus(t.get(0)));
    boolean above = normal.length() > 0;
    double toEdges = Double.POSITIVE_INFINITY;
    for (int k = 0; k < 3; k++) {
      Point edge = t.get((k + 1) % 3).minus(t.get(k));
      Point offset = Point.of(point).minus(t.get(k));
      above &= edge.cross(offset).dot(normal) >= 0;
      double along = edge.length() == 0 ? 0 : Math.clamp(offset.dot(edge) / edge.dot(edge), 0, 1);
      toEdges = Math.min(toEdges, offset.plus(-along, edge).length());
    }
    return above
        ? Math.abs(Point.of(point).minus(t.get(0)).dot(normal)) / normal.length()
        : toEdges;
  }

  /** Adds up the spherical excesses, from the angles between great circles. */
  double windingNumber(Vec3 point) {
    double total = 0;
    for (List<Point> t : triangles) {
      Point a = t.get(0).minus(Point.of(point));
      Point b = t.get(1).minus(Point.of(point));
      Point c = t.get(2).minus(Point.of(point));
      double excess = angle(a, b, c) + angle(b, c, a) + angle(c, a, b) - Math.PI;
      if (Double.isFinite(excess)) total += Math.copySign(excess, a.dot(b.cross(c)));
    }
    return total / (4 * Math.PI);
  }

  private static double angle(Point at, Point b, Point c) {
    Point toB = at.cross(b);
    Point toC = at.cross(c);
    return Math.acos(Math.clamp(toB.dot(toC) / (toB.length() * toC.length()), -1, 1));
  }

  /** Whether anything is left of a triangle that is clipped to the six faces. */
  boolean overlaps(int triangle, Box3 box) {
    List<Point> polygon = triangles.get(triangle);
    for (int axis = 0; axis < 3; axis++) {
      polygon = clip(polygon, axis, box.lower().get(axis), 1);
      polygon = clip(polygon, axis, box.upper().get(axis), -1);
    }
    return !polygon.isEmpty();
  }

  private static List<Point> clip(List<Point> polygon, int axis, double plane, int side) {
    List<Point> kept = new ArrayList<>();
    for (int k = 0; k < polygon.size(); k++) {
      Point from = polygon.get(k);
      Point to = polygon.get((k + 1) % polygon.size());
      double before = side * (from.get(axis) - plane);
      double after = side * (to.get(axis) - plane);
      if (before >= 0) kept.add(from);
      if ((before < 0) != (after < 0))
        kept.add(from.plus(before / (before - after), to.minus(from)));
    }
    return kept;
  }
}
