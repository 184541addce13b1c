package dev.weft.image;

/** The standards that weigh red, green and blue into luma. */
public enum YCbCr {
  /** ITU-R BT.601, of standard television and JPEG. */
  BT601(0.299, 0.114),
  /** ITU-R BT.709, of high definition and sRGB. */
  BT709(0.2126, 0.0722),
  /** ITU-R BT.2020, of ultra-high definition. */
  BT2020(0.2627, 0.0593);

  final double red;
  final double green;
  final double blue;

  YCbCr(double red, double blue) {
    this.red = red;
    this.green = 1 - red - blue;
    this.blue = blue;
  }
}
