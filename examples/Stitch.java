import dev.weft.*;
import dev.weft.image.*;
import dev.weft.tensor.*;

// Matches two views of a picture by ORB features and a homography, and joins them in stitched.png.
// usage: Stitch [SIDE|PHOTO[,PHOTO] [FOLDER]]
// From one photograph, or a random scene with that side, it cuts both views itself, and checks the
// map.

static final Interpolator LINEAR = Interpolator.of(Interpolation.LINEAR);

/** Fewer pairs can agree by chance. */
static final int LEAST_INLIERS = 8;

static final int MAX_CANVAS_GROWTH = 16;

/** Images {@code [3, rows, columns]} of f32, in which white is 1. */
static Tensor read(Device device, String file) throws IOException {
  Tensor image = Colours.toUnit(ImageFiles.read(device, Path.of(file)));
  boolean isColour = image.rank() == 3 && image.extent(0) >= 3;
  return (isColour ? image.get(Index.to(3)) : Colours.greyToRgb(Colours.toGrey(image))).eval();
}

static Tensor randomScene(Device device, int side) {
  Tensor coarse = RandomTensors.of(device, 1).uniform(ScalarType.F32, 3, side / 2, side / 2);
  return Warps.resize(coarse.eval(), side, side, LINEAR);
}

/** The map from the second view into the first. */
static PlaneTransform match(Tensor first, Tensor second) {
  long side = Math.min(first.extent(1), first.extent(2));
  OrbOptions orb = OrbOptions.defaults().withLimit(1500).withLevels(Math.clamp(side / 64, 1, 8));
  Features a = Features.orb(Colours.toGrey(second), orb);
  Features b = Features.orb(Colours.toGrey(first), orb);
  Tensor pairs = Neighbours.matches(a.descriptors(), b.descriptors(), Distance.HAMMING, 0.8);
  long count = pairs.extent(0);
  Homography found =
      Homography.fit(
              Indexing.take(a.points(), pairs.get(Index.all(), Index.at(0)), 0),
              Indexing.take(b.points(), pairs.get(Index.all(), Index.at(1)), 0),
              HomographyOptions.defaults().withTrials(Math.clamp(count * count / 32, 8, 4000)))
          .filter(homography -> homography.inlierCount() >= LEAST_INLIERS)
          .orElseThrow(() -> new IllegalArgumentException("The views have too little in common"));
  IO.println(
      "%d and %d features, %d matches, %d inliers"
          .formatted(b.count(), a.count(), count, found.inlierCount()));
  return found.transform();
}

/** A view on the canvas, times a weight that fades towards its borders, and then that weight. */
static Tensor faded(Tensor view, PlaneTransform place, long rows, long columns) {
  Tensor weight = ridge(view, 1).expandDims(1).multiply(ridge(view, 2));
  Tensor layers = Shapes.concatenate(0, view.multiply(weight), weight.expandDims(0));
  return Warps.transform(layers, place, rows, columns, LINEAR.withOutside(0));
}

static Tensor ridge(Tensor view, int axis) {
  Tensor steps = Tensors.range(view.device(), view.extent(axis)).cast(ScalarType.F32);
  return steps.add(1).minimum(steps.negate().add(view.extent(axis)));
}

static Tensor stitch(Tensor first, Tensor second, PlaneTransform map) {
  double[] bounds = map.bounds(second.extent(1), second.extent(2));
  double left = Math.floor(Math.min(0, bounds[0]));
  double top = Math.floor(Math.min(0, bounds[1]));
  double columns = Math.max((double) first.extent(2), bounds[2] + 1) - left;
  double rows = Math.max((double) first.extent(1), bounds[3] + 1) - top;
  if (3 * rows * columns > MAX_CANVAS_GROWTH * (double) first.size())
    throw new IllegalArgumentException("The views differ too much for one flat picture");
  PlaneTransform shift = PlaneTransform.translation(-left, -top);
  Tensor sum =
      faded(first, shift, (long) rows, (long) columns)
          .add(faded(second, map.then(shift), (long) rows, (long) columns));
  return sum.get(Index.to(3)).divide(sum.get(3).maximum(Float.MIN_NORMAL));
}

/** The left of a scene, and a closer and tilted look at its right. */
static Tensor stitchViewsOf(Tensor scene) {
  long rows = scene.extent(1);
  long columns = scene.extent(2);
  // Features keep away from the borders, so a small scene needs its views almost whole.
  long shift = Math.max(0, columns - 60) * 3 / 10;
  double x = (double) (columns - shift) / 2;
  double y = (double) rows / 2;
  PlaneTransform known =
      PlaneTransform.rotation(0.1)
          .then(PlaneTransform.scaling(0.92, 0.92))
          .about(x, y)
          .then(PlaneTransform.translation((double) shift, 0));
  Tensor first = scene.get(Index.ellipsis(), Index.to(columns - shift)).eval();
  Tensor second = Warps.transform(scene, known.inverse(), rows, columns - shift, LINEAR);

  PlaneTransform found = match(first, second);
  double[] overlap = {x / 2, y / 2, x, y / 2, x / 2, 1.5 * y, x, 1.5 * y};
  double[] back = known.inverse().apply(found.apply(overlap));
  double error = 0;
  for (int i = 0; i < back.length; i += 2)
    error = Math.max(error, Math.hypot(back[i] - overlap[i], back[i + 1] - overlap[i + 1]));
  IO.println(String.format(Locale.ROOT, "The map is off by %.2f pixels", error));
  if (!(error < 1)) throw new AssertionError("That is more than a pixel");
  return stitch(first, second, found);
}

void main(String[] arguments) throws IOException {
  String source = arguments.length > 0 ? arguments[0] : "400";
  Path folder = Files.createDirectories(Path.of(arguments.length > 1 ? arguments[1] : "."));
  String[] files = Files.exists(Path.of(source)) ? new String[] {source} : source.split(",", 2);
  Device device = Device.best();
  try (var _ = Scope.open()) {
    Tensor first =
        source.matches("[1-9][0-9]{1,3}")
            ? randomScene(device, Integer.parseInt(source))
            : read(device, files[0]);
    Tensor second = files.length > 1 ? read(device, files[1]) : null;
    Tensor joined =
        second == null ? stitchViewsOf(first) : stitch(first, second, match(first, second));
    Path picture = folder.resolve("stitched.png");
    ImageFiles.write(picture, Colours.fromUnit(joined, ScalarType.U8));
    IO.println("Wrote " + picture);
  }
}
