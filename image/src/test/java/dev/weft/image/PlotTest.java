package dev.weft.image;

import static dev.weft.tensor.ScalarType.F32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.testing.Tools;
import java.awt.Color;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks for the first series' colour in the pictures. */
class PlotTest {
  @TempDir Path folder;

  @BeforeAll
  static void needsFonts() {
    Tools.assumeFonts();
  }

  private BufferedImage drawn(Plot plot) throws IOException {
    Path file = folder.resolve("plot.png");
    plot.withSize(400, 300).write(file);
    return ImageIO.read(file.toFile());
  }

  private static Rectangle blueWithin(BufferedImage image, Rectangle part) {
    Rectangle bounds = new Rectangle(0, 0, -1, -1);
    for (int y = part.y; y < part.y + part.height; y++) {
      for (int x = part.x; x < part.x + part.width; x++) {
        Color colour = new Color(image.getRGB(x, y));
        if (colour.getBlue() - colour.getRed() > 60) bounds.add(x, y);
      }
    }
    return bounds;
  }

  private static Rectangle blue(BufferedImage image) {
    return blueWithin(image, new Rectangle(image.getWidth(), image.getHeight()));
  }

  /** How far up the series is at a share of its width, as a share of its height. */
  private static double heightAt(BufferedImage image, double share) {
    Rectangle all = blue(image);
    int x = all.x + (int) (share * all.width);
    Rectangle there = blueWithin(image, new Rectangle(x - 2, 0, 5, image.getHeight()));
    return (all.getMaxY() - there.y) / all.height;
  }

  @Test
  void aLogarithmicAxisStraightensAnExponential() throws IOException {
    Plot plot =
        Plot.of("$5 & <b>$").withAxes("x", "y").withLine("e", new double[] {0, 1, 2}, decades());
    assertEquals(1 / 11.0, heightAt(drawn(plot), 0.5), 0.04);
    assertEquals(0.5, heightAt(drawn(plot.withLogY()), 0.5), 0.04);
  }

  private static double[] decades() {
    return new double[] {1, 10, 100};
  }

  @Test
  void aHistogramHasAStepForEachBin() throws IOException {
    Pixels values = new Pixels(1, 8, 0, 4, 4, 5, 5, 8, 9, Double.NaN);
    BufferedImage image =
        drawn(Plot.of("").withHistogram("h", values.on(Device.of("cpu"), F32), 3));
    assertEquals(1, heightAt(image, 0.5), 0.04);
    assertEquals(0.25, heightAt(image, 0.15), 0.04);
    assertEquals(0.5, heightAt(image, 0.85), 0.04);
  }

  @Test
  void anyValuesCanBeDrawn() throws IOException {
    double nan = Double.NaN;
    double[][] hard = {
      {1, 1, 1},
      {0, 1, nan},
      {1e-30, 1, 1e30},
      {1e-12, 3e-12, 2e-12},
      {1, 1 + 1e-15, 1},
      {1, -Double.MAX_VALUE, 1e9},
      {5, Double.POSITIVE_INFINITY, -1}
    };
    for (Plot plot : List.of(Plot.of(""), Plot.of("").withLogX().withLogY())) {
      for (double[] values : hard)
        assertTrue(blue(drawn(plot.withPoints("p", values, values))).width >= 0);
      assertTrue(
          blue(drawn(plot.withLine("l", decades(), new double[] {nan, nan, nan}))).isEmpty());
    }
    for (double[] values : hard) {
      Path file = folder.resolve("bars.png");
      BarPlot.of("", "", List.of("a", "b", "c")).withBars("b", values).write(file);
      assertFalse(blue(ImageIO.read(file.toFile())).isEmpty());
    }
    Pixels.refuses(() -> Plot.of("").withLine("l", decades(), new double[2]), "3 x but 2 y");
    Pixels.refuses(
        () -> Plot.of("").withLine("l", decades(), decades()).withPoints("l", decades(), decades()),
        "'l'");
  }

  @Test
  void barsStartAtZeroWithTheFirstAtTheTop() throws IOException {
    Path file = folder.resolve("bars.png");
    BarPlot plot = BarPlot.of("Times", "s", List.of("a", "b", "c"));
    plot.withBars("t", 3, Double.NaN, 4).write(file);
    BufferedImage image = ImageIO.read(file.toFile());
    Rectangle all = blue(image);
    Rectangle top = blueWithin(image, new Rectangle(0, all.y, image.getWidth(), 5));
    assertEquals(0.75, top.getWidth() / all.getWidth(), 0.02);
    Pixels.refuses(() -> plot.withBars("t", 1), "1 values for 3");
    Pixels.refuses(() -> BarPlot.of("", "", List.of("a", "a")), "[a, a]");
  }
}
