import dev.weft.*;
import dev.weft.image.*;
import dev.weft.tensor.*;

// Segments and counts bright coins on a dark, unevenly lit table, and tints them in
// coins-found.png.
// usage: Coins [PHOTO|COUNT [FOLDER]]     Without a photograph it draws up to 999 coins itself.

static final int CELL = 12;

/** A coin is narrower than this share of the photograph's longer side. */
static final double WIDEST = 0.25;

/** Speckled coins in rows. At the right, the table is brighter than the coins at the left. */
static Tensor drawn(Device device, int count) {
  int perRow = Math.max(4, (int) Math.ceil(Math.sqrt(count)));
  int columns = CELL * perRow;
  CounterRandom noise = CounterRandom.of(1);
  return Tensors.generate(
          device,
          DType.F32,
          i -> {
            int y = (int) (i / columns);
            int x = (int) (i % columns);
            boolean isCoin =
                y / CELL * perRow + x / CELL < count
                    && Math.hypot(y % CELL - 5.5, x % CELL - 5.5) < 4;
            return (isCoin ? 90 : 20) + 120f * x / columns + 20 * noise.floatAt(i);
          },
          (long) CELL * Math.ceilDiv(count, perRow),
          columns)
      .eval();
}

static Tensor segment(Tensor grey) {
  long side = Math.max(grey.extent(0), grey.extent(1));
  Tensor smooth = Filters.median(grey, 3, 3);
  // No coin holds a box this wide, so what the box sweeps out from below is the table.
  int box = (int) (WIDEST * (double) side) | 1;
  Tensor lowest = Morphology.minimum(smooth, Padding.EDGE, box, box);
  Tensor height = smooth.subtract(Morphology.maximum(lowest, Padding.EDGE, box, box)).eval();
  // Dark parts of a coin belong to it if they touch a bright one.
  Tensor threshold = Histograms.otsuThreshold(height);
  Tensor bright =
      Regions.touching(
          height.greater(threshold.multiply(0.75)), height.greater(threshold), Connectivity.FOUR);
  Tensor speck = Morphology.disk(grey.device(), (int) Math.clamp(side / 100, 1, 16));
  return Morphology.open(Regions.fillHoles(bright), speck);
}

/** The photograph, with each region tinted in a colour of its own. */
static Tensor tinted(Tensor grey, Tensor labels, long count) {
  Tensor colours = ColourMap.PLASMA.apply(labels, -0.2 * (double) count, (double) count + 1);
  Tensor plain = ColourMap.GREY.apply(grey);
  Tensor blend = colours.cast(ScalarType.F32).add(plain).divide(2).cast(ScalarType.U8);
  return Elementwise.where(labels.greater(0), blend, plain);
}

void main(String[] arguments) throws IOException {
  String source = arguments.length > 0 ? arguments[0] : "24";
  Path folder = Files.createDirectories(Path.of(arguments.length > 1 ? arguments[1] : "."));
  boolean isDrawn = source.matches("[1-9][0-9]{0,2}");
  Device device = Device.best();
  try (var _ = Scope.open()) {
    Tensor grey =
        isDrawn
            ? drawn(device, Integer.parseInt(source))
            : Colours.toGrey(ImageFiles.read(device, Path.of(source))).eval();
    Tensor labels = Regions.label(segment(grey), Connectivity.FOUR);
    long[] areas = Regions.areas(labels).toLongArray();

    Path picture = folder.resolve("coins-found.png");
    ImageFiles.write(picture, tinted(grey, labels, areas.length));
    IO.println(areas.length + " coins, whose areas are " + Arrays.toString(areas));
    IO.println("Wrote " + picture);
    if (isDrawn && areas.length != Integer.parseInt(source))
      throw new AssertionError(source + " coins were drawn");
  }
}
