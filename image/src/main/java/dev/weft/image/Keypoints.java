package dev.weft.image;

import dev.weft.tensor.Tensor;

/** Points of interest in one image, the strongest first. There may be none. */
public final class Keypoints {
  private final Tensor points;
  private final Tensor scores;

  Keypoints(Tensor points, Tensor scores) {
    this.points = points;
    this.scores = scores;
  }

  /** How many there are. */
  public long count() {
    return scores.size();
  }

  /** An f32 row (x, y) for each. */
  public Tensor points() {
    return points;
  }

  /** The response at each. */
  public Tensor scores() {
    return scores;
  }
}
