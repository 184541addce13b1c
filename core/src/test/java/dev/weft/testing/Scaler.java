package dev.weft.testing;

/** Has a method that only its own package can override. */
public class Scaler {
  /** Opens that method to all. */
  public static class Open extends Scaler {
    @Override
    public int factor() {
      return 2;
    }
  }

  int factor() {
    return 1;
  }

  public final int scale(int x) {
    return factor() * x;
  }
}
