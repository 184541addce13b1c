import dev.weft.*;
import dev.weft.geometry.*;
import dev.weft.image.*;
import dev.weft.math.*;
import dev.weft.tensor.Tensor;
import java.awt.Color;

// A column of grains collapses into a heap. Each step is one graph, which rebuilds a hash grid and
// adds up the contacts. The pictures trace rays through a BVH of the grains.
// A grain's diameter, its mass and gravity are all 1.
// usage: Particles [SIDE [FRAMES [FOLDER]]]     the column is SIDE grains wide, and twice as high

static final float RADIUS = 0.5f;
static final float FRICTION = 0.5f;
static final Vec3 VERTICAL = new Vec3(0, 1, 0);
static final Vec3 TO_SUN = new Vec3(0.7f, 1, 0.2f).normalize();

record Contact(float stiffness, float damping) {
  /** The push of a spring and a dashpot, with friction against sliding. */
  Vec3 force(Vec3 normal, float overlap, Vec3 velocity) {
    float parting = velocity.dot(normal);
    float push = Math.max(stiffness * overlap - damping * parting, 0);
    Vec3 sliding = velocity.subtract(normal.scale(parting));
    float brake = Math.min(FRICTION * push, damping * sliding.length());
    return normal.scale(push).subtract(sliding.normalize().scale(brake));
  }
}

record Grains(RecordArray<Vec3> positions, RecordArray<Vec3> velocities, HashGrid grid) {
  Vec3 forceOn(int i, Contact contact) {
    Vec3 position = positions.get(i);
    Vec3 velocity = velocities.get(i);
    Vec3 force = VERTICAL.negate();
    if (position.y() < RADIUS)
      force = force.add(contact.force(VERTICAL, RADIUS - position.y(), velocity));
    for (int other : grid.within(position, 2 * RADIUS)) {
      if (other == i) continue;
      Vec3 apart = position.subtract(positions.get(other));
      Vec3 relative = velocity.subtract(velocities.get(other));
      force = force.add(contact.force(apart.normalize(), 2 * RADIUS - apart.length(), relative));
    }
    return force;
  }

  void step(Contact contact, float dt) {
    Device device = positions.device();
    try (var forces = RecordArray.uninitialized(device, Vec3.class, positions.length())) {
      device.forEach(
          positions.length(),
          k -> {
            // In the grid's order, neighbouring threads read the same cells.
            int i = grid.order().get(k);
            forces.set(i, forceOn(i, contact));
          });
      device.forEach(
          positions.length(),
          i -> {
            velocities.set(i, velocities.get(i).add(forces.get(i).scale(dt)));
            positions.set(i, positions.get(i).add(velocities.get(i).scale(dt)));
          });
    }
    grid.rebuild();
  }

  /** For each grain, in motion and in height. */
  double energy() {
    double moving = Stream.of(velocities.toArray()).mapToDouble(Vec3::lengthSquared).sum() / 2;
    return (moving + Stream.of(positions.toArray()).mapToDouble(Vec3::y).sum())
        / positions.length();
  }
}

/** Where a ray of unit direction enters a grain, or NaN. */
static float entry(Ray ray, Vec3 centre) {
  float along = centre.subtract(ray.origin()).dot(ray.direction());
  float aside = ray.at(along).subtract(centre).lengthSquared();
  return along - (float) Math.sqrt(RADIUS * RADIUS - aside);
}

/** A view from infinitely far, in which a grain's hue shows the layer that it started in. */
static void draw(RecordArray<Vec3> centres, int side, Path file) throws IOException {
  int height = Math.min(4 * side * side, 900);
  int width = 2 * height;
  Vec3 forward = new Vec3(-0.4f, -0.45f, -1).normalize();
  Vec3 right = forward.cross(VERTICAL).normalize().scale(3.4f * side / height);
  Vec3 up = right.cross(forward);
  Vec3 eye = VERTICAL.scale(0.4f * side).subtract(forward.scale(8f * side));
  int[] items = new int[width * height];
  float[] brightness = new float[width * height];
  Device device = centres.device();
  try (Bvh bvh = Bvh.of(device, centres.length(), i -> Box3.around(centres.get(i), RADIUS))) {
    device.forEach(
        height,
        width,
        (y, x) -> {
          Vec3 from = eye.add(right.scale(x - width / 2f)).add(up.scale(height / 2f - y));
          Ray ray = new Ray(from, forward);
          float toFloor = -from.y() / forward.y();
          BvhHit hit = bvh.closestHit(ray, toFloor, i -> entry(ray, centres.get(i)));
          Vec3 point = ray.at(Math.min(hit.distance(), toFloor));
          Vec3 normal =
              hit.found() ? point.subtract(centres.get(hit.item())).normalize() : VERTICAL;
          Ray toSun = new Ray(point.add(normal.scale(0.01f)), TO_SUN);
          boolean shaded = bvh.closestHit(toSun, 1e6f, i -> entry(toSun, centres.get(i))).found();
          float sun = shaded ? 0 : Math.max(normal.dot(TO_SUN), 0);
          items[y * width + x] = hit.item();
          brightness[y * width + x] = 0.45f + 0.2f * normal.y() + 0.35f * sun;
        });
  }
  int[] pixels = new int[items.length];
  for (int p = 0; p < items.length; p++) {
    float hue = 0.6f - 0.6f * items[p] / centres.length();
    pixels[p] = Color.HSBtoRGB(hue, items[p] < 0 ? 0 : 0.65f, brightness[p]);
  }
  ImageFiles.write(file, Colours.unpackRgb(Tensor.of(Device.of("cpu"), pixels, height, width)));
}

void main(String[] arguments) throws IOException {
  int side = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 12;
  int frames = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 4;
  Path folder = Files.createDirectories(Path.of(arguments.length > 2 ? arguments[2] : "."));
  Device device = Device.best();
  Random random = new Random(1);
  Vec3[] column = new Vec3[2 * side * side * side];
  for (int i = 0; i < column.length; i++) {
    int layer = i / (side * side);
    int row = i / side % side;
    Vec3 place = new Vec3(i % side, layer, row);
    Vec3 jitter = new Vec3(random.nextFloat(), random.nextFloat(), random.nextFloat());
    Vec3 corner = new Vec3(-0.6f * side, RADIUS, -0.6f * side);
    column[i] = corner.add(place.scale(1.2f)).add(jitter.scale(0.2f));
  }
  // The column's weight presses the lowest grains together by a twentieth.
  float frequency = (float) Math.sqrt(40 * side);
  Contact contact = new Contact(frequency * frequency, 0.3f * frequency);
  float dt = 0.4f / frequency;

  try (var _ = Scope.open()) {
    RecordArray<Vec3> positions = RecordArray.of(device, column);
    RecordArray<Vec3> velocities = RecordArray.zeros(device, Vec3.class, column.length);
    Grains grains = new Grains(positions, velocities, HashGrid.of(positions, 2 * RADIUS));
    Graph step = device.record(() -> grains.step(contact, dt));
    double before = grains.energy();
    for (int frame = 1; frame <= frames; frame++) {
      for (int k = 0; k < Math.sqrt(side) / dt; k++) step.replay();
      Path file = folder.resolve("particles-" + frame + ".png");
      draw(positions, side, file);
      double after = grains.energy();
      IO.println(String.format(Locale.ROOT, "Wrote %s, at an energy of %.2f", file, after));
      // Pressed contacts hold energy too and give some back, but at the start there are none.
      if (!(after < before)) throw new AssertionError("The energy rose from " + before);
    }
    checkContacts(grains);
  }
}

/** The grid must find what a test of all pairs finds. */
static void checkContacts(Grains grains) {
  RecordArray<Vec3> positions = grains.positions;
  I32Array counts = I32Array.zeros(positions.device(), 2);
  positions
      .device()
      .forEach(
          positions.length(),
          i -> {
            Vec3 own = positions.get(i);
            for (int other : grains.grid.within(own, 2 * RADIUS)) {
              if (other < i) counts.atomicAdd(0, 1);
            }
            for (int other = 0; other < i; other++) {
              float squared = positions.get(other).subtract(own).lengthSquared();
              if (squared <= 4 * RADIUS * RADIUS) counts.atomicAdd(1, 1);
            }
          });
  if (counts.get(0) != counts.get(1))
    throw new AssertionError("The grid found " + counts.get(0) + " contacts of " + counts.get(1));
  IO.println(positions.length() + " grains have " + counts.get(0) + " contacts");
}
