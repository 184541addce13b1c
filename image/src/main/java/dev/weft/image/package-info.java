/**
 * Image processing and vision on tensors.
 *
 * <p>An image is a tensor of real numbers whose last two axes are rows and columns. The other axes
 * are a batch, and functions of colours find the channels along the third from the end. A point is
 * (x, y), which is a column and a row, and the centres of pixels are at whole numbers. Angles are
 * in radians, and turn from the x axis towards the y axis: clockwise on a screen.
 *
 * <p>Functions that move or select pixels keep their type. Those that compute new values give f32,
 * or f64 for f64 and for integers of 32 bits or more, and do not rescale.
 */
package dev.weft.image;
