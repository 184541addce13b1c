package dev.weft.geometry;

import java.util.Arrays;

/** Gathers the points and polygons of a file. It grows with the data, and trusts no header. */
final class MeshBuilder {
  private final MeshInput input;
  private float[] coordinates = new float[3];
  private int[] indices = new int[3];
  private int coordinateCount;
  private int indexCount;
  private int corners;
  private int firstCorner;
  private int lastCorner;

  MeshBuilder(MeshInput input) {
    this.input = input;
  }

  int pointCount() {
    return coordinateCount / 3;
  }

  void addCoordinate(double value) throws MeshFormatException {
    if (!Float.isFinite((float) value))
      throw input.error(
          "The coordinate "
              + value
              + (Double.isFinite(value) ? " is too large for a float" : " is not finite"));
    if (coordinateCount == coordinates.length)
      coordinates = Arrays.copyOf(coordinates, larger(coordinateCount, "points"));
    coordinates[coordinateCount++] = (float) value;
  }

  /** Reads x, y and z from the line. */
  void readPoint() throws MeshFormatException {
    for (int axis = 0; axis < 3; axis++) addCoordinate(input.number("a coordinate"));
  }

  /** A polygon becomes a fan of triangles around its first corner. */
  void addCorner(int point) throws MeshFormatException {
    if (++corners == 1) firstCorner = point;
    if (corners >= 3) {
      if (indexCount == indices.length)
        indices = Arrays.copyOf(indices, larger(indexCount, "triangles"));
      indices[indexCount++] = firstCorner;
      indices[indexCount++] = lastCorner;
      indices[indexCount++] = point;
    }
    lastCorner = point;
  }

  void endPolygon() throws MeshFormatException {
    if (corners < 3) throw input.error("A face needs at least 3 vertices, not " + corners);
    corners = 0;
  }

  HostMesh build() {
    return new HostMesh(
        Arrays.copyOf(coordinates, coordinateCount), Arrays.copyOf(indices, indexCount));
  }

  private int larger(int length, String what) throws MeshFormatException {
    if (length / 3 >= Links.MAX_ITEMS)
      throw input.error("There are more than " + Links.MAX_ITEMS + " " + what);
    return 2 * length;
  }
}
