package dev.weft.image;

import dev.weft.image.Matrix3.Point;

/** A point, and where a transform should take it. */
record PointPair(Point from, Point to) {
  /** The squared distance by which it is missed, which is infinite if it is behind the camera. */
  double error(Matrix3 transform) {
    Point image = transform.apply(from);
    double x = image.x() - to.x();
    double y = image.y() - to.y();
    double error = x * x + y * y;
    return transform.depth(from) > 0 && error >= 0 ? error : Double.POSITIVE_INFINITY;
  }
}
