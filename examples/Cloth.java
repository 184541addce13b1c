import dev.weft.*;
import dev.weft.geometry.*;
import dev.weft.image.*;
import dev.weft.math.*;
import dev.weft.tensor.Tensor;

// A cloth of masses and springs falls on a mesh, which marching cubes makes from a formula. It
// collides with that mesh, and not with itself. Each frame is ray-traced.
// usage: Cloth [SIDE [FRAMES [FOLDER]]]     SIDE is the number of masses along an edge

static final float WIDTH = 2;
static final float DROP_HEIGHT = 0.7f;
static final float FLOOR = -0.6f;
static final float GRAVITY = 9.8f;
static final float FRICTION = 0.8f;
static final float DRAG = 1.5f;
static final float FRAME_TIME = 0.35f;
static final float FAR = 100;
static final Vec3 EYE = new Vec3(1.7f, 1.5f, 3);
static final Vec3 TO_SUN = new Vec3(-0.5f, 1, 0.6f).normalize();

record Mass(Vec3 position, Vec3 velocity) {}

/** A ball that rests in a ring, as a signed distance. */
static float obstacleAt(Vec3 p) {
  float ball = p.length() - 0.5f;
  float ring = new Vec2(new Vec2(p.x(), p.z()).length() - 0.6f, p.y() + 0.4f).length() - 0.2f;
  return Math.min(ball, ring);
}

static Mesh obstacle(Device device, int nodes) {
  F32Array values = F32Array.uninitialized(device, nodes, nodes, nodes);
  Volume volume = Volume.of(values, Box3.around(Vec3.ZERO, 0.85f));
  device.forEach(
      nodes, nodes, nodes, (i, j, k) -> values.set(i, j, k, obstacleAt(volume.position(i, j, k))));
  MarchingCubes surface = MarchingCubes.extract(volume, 0);
  return Mesh.of(
      surface.points(), surface.indices(), MeshOptions.defaults().withWindingNumbers(true));
}

record Fabric(int side, float spacing, float stiffness, float dt) {
  /** Its own weight stretches it by about a hundredth. The step is near the longest stable one. */
  static Fabric of(int side) {
    float spacing = WIDTH / (side - 1);
    float stiffness = 50 * GRAVITY / (spacing * spacing);
    return new Fabric(side, spacing, stiffness, 0.5f / (float) Math.sqrt(stiffness));
  }

  /** Threads pull hard. Soft springs across and along them resist shearing and bending. */
  Vec3 acceleration(RecordArray<Mass> masses, int row, int column) {
    Mass own = masses.get(row * side + column);
    Vec3 total = new Vec3(0, -GRAVITY, 0).subtract(own.velocity.scale(DRAG));
    for (int r = Math.max(row - 2, 0); r <= Math.min(row + 2, side - 1); r++) {
      for (int c = Math.max(column - 2, 0); c <= Math.min(column + 2, side - 1); c++) {
        int squared = (r - row) * (r - row) + (c - column) * (c - column);
        if (squared == 0 || squared > 4) continue;
        Mass other = masses.get(r * side + c);
        Vec3 apart = other.position.subtract(own.position);
        Vec3 along = apart.normalize();
        float stretch = apart.length() - spacing * (float) Math.sqrt(squared);
        float rate = along.dot(other.velocity.subtract(own.velocity));
        float strength = squared == 1 ? stiffness : 0.01f * stiffness;
        total = total.add(along.scale(strength * (stretch + 0.5f * dt * rate)));
      }
    }
    return total;
  }

  /** A mass moves less than the cloth's thickness in a step, so it cannot pass through the mesh. */
  Mass step(RecordArray<Mass> masses, int i, Mesh obstacle) {
    Mass own = masses.get(i);
    Vec3 velocity = own.velocity.add(acceleration(masses, i / side, i % side).scale(dt));
    float thickness = 0.4f * spacing;
    MeshHit near = obstacle.closestPoint(own.position, thickness);
    if (near.found())
      velocity = slide(velocity, own.position.subtract(obstacle.position(near)).normalize());
    if (own.position.y() < FLOOR + thickness) velocity = slide(velocity, new Vec3(0, 1, 0));
    return new Mass(own.position.add(velocity.scale(dt)), velocity);
  }

  int[] triangles() {
    return IntStream.range(0, side * (side - 1))
        .filter(i -> i % side < side - 1)
        .flatMap(i -> IntStream.of(i, i + side, i + 1, i + 1, i + side, i + side + 1))
        .toArray();
  }

  Vec3 normal(RecordArray<Vec3> points, int i) {
    Vec3 across =
        points.get(i % side < side - 1 ? i + 1 : i).subtract(points.get(i % side > 0 ? i - 1 : i));
    Vec3 down =
        points
            .get(i / side < side - 1 ? i + side : i)
            .subtract(points.get(i >= side ? i - side : i));
    return down.cross(across).normalize();
  }
}

/** Stops the motion into a surface, and brakes the rest by Coulomb's law. */
static Vec3 slide(Vec3 velocity, Vec3 normal) {
  float impact = -velocity.dot(normal);
  if (impact <= 0) return velocity;
  Vec3 sliding = velocity.add(normal.scale(impact));
  return sliding.normalize().scale(Math.max(sliding.length() - FRICTION * impact, 0));
}

record Scene(Mesh obstacle, Mesh cloth, RecordArray<Vec3> normals, int side) {
  Vec3 seenAlong(Ray ray) {
    float distance = (FLOOR - EYE.y()) / ray.direction().y();
    Vec3 normal = new Vec3(0, 1, 0);
    Vec3 colour = Vec3.all(0.8f);
    MeshHit hit = obstacle.closestHit(ray, distance);
    if (hit.found()) {
      distance = hit.distance();
      normal = obstacle.triangle(hit.triangle()).normal();
      colour = new Vec3(0.15f, 0.35f, 0.7f);
    }
    hit = cloth.closestHit(ray, distance);
    if (hit.found()) {
      distance = hit.distance();
      normal = cloth.interpolate(normals, hit).normalize();
      int quad = hit.triangle() / 2;
      boolean dark = (quad / (side - 1) / 4 + quad % (side - 1) / 4) % 2 == 0;
      colour = dark ? new Vec3(0.7f, 0.06f, 0.05f) : new Vec3(0.95f, 0.85f, 0.7f);
    }
    if (normal.dot(ray.direction()) > 0) normal = normal.negate();
    Ray toSun = new Ray(ray.at(distance).add(normal.scale(0.01f)), TO_SUN);
    boolean shaded = obstacle.anyHit(toSun, FAR).found() || cloth.anyHit(toSun, FAR).found();
    float sun = shaded ? 0 : Math.max(normal.dot(TO_SUN), 0);
    return colour.scale(0.2f + 0.15f * normal.y() + 0.65f * sun);
  }

  void draw(int size, Path file) throws IOException {
    Vec3 forward = new Vec3(0, -0.05f, 0).subtract(EYE).normalize();
    Vec3 right = forward.cross(new Vec3(0, 1, 0)).normalize().scale(0.75f / size);
    Vec3 down = forward.cross(right);
    int[] pixels = new int[size * size];
    normals
        .device()
        .forEach(
            size,
            size,
            (y, x) -> {
              Vec3 heading = forward.add(right.scale(x - size / 2f)).add(down.scale(y - size / 2f));
              Vec3 light = seenAlong(new Ray(EYE, heading));
              int rgb = 0;
              for (int k = 0; k < 3; k++) rgb = rgb << 8 | (int) (255 * Math.sqrt(light.get(k)));
              pixels[y * size + x] = rgb;
            });
    ImageFiles.write(file, Colours.unpackRgb(Tensor.of(Device.of("cpu"), pixels, size, size)));
  }
}

void main(String[] arguments) throws IOException {
  int side = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 49;
  int frames = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 3;
  Path folder = Files.createDirectories(Path.of(arguments.length > 2 ? arguments[2] : "."));
  Device device = Device.best();
  Fabric fabric = Fabric.of(side);
  int count = side * side;
  try (var _ = Scope.open()) {
    Mesh obstacle = obstacle(device, side);
    Mass[] flat = new Mass[count];
    for (int i = 0; i < count; i++) {
      int row = i / side;
      float x = (i % side) * fabric.spacing - WIDTH / 2;
      float z = row * fabric.spacing - WIDTH / 2;
      flat[i] = new Mass(new Vec3(x + 0.1f, DROP_HEIGHT, z), Vec3.ZERO);
    }
    var masses = BufferPair.of(RecordArray.of(device, flat), RecordArray.of(device, flat));
    Graph step =
        device.record(
            () -> {
              RecordArray<Mass> now = masses.current();
              RecordArray<Mass> next = masses.next();
              device.forEach(count, i -> next.set(i, fabric.step(now, i, obstacle)));
              masses.swap();
            });

    RecordArray<Vec3> points = RecordArray.zeros(device, Vec3.class, count);
    RecordArray<Vec3> normals = RecordArray.zeros(device, Vec3.class, count);
    Mesh cloth = Mesh.of(points, I32Array.of(device, fabric.triangles()));
    for (int frame = 1; frame <= frames; frame++) {
      for (int k = 0; k < FRAME_TIME / fabric.dt; k++) step.replay();
      RecordArray<Mass> now = masses.current();
      device.forEach(count, i -> points.set(i, now.get(i).position));
      device.forEach(count, i -> normals.set(i, fabric.normal(points, i)));
      cloth.rebuild();
      Path file = folder.resolve("cloth-" + frame + ".png");
      new Scene(obstacle, cloth, normals, side).draw(Math.min(count / 3, 1200), file);
      IO.println("Wrote " + file);
    }
    check(obstacle, points, fabric);
  }
}

/** The cloth must lie on the obstacle, outside it, and in one piece. */
static void check(Mesh obstacle, RecordArray<Vec3> points, Fabric fabric) {
  float[] distances = new float[(int) points.length()];
  obstacle
      .points()
      .device()
      .forEach(distances.length, i -> distances[i] = obstacle.signedDistance(points.get(i), FAR));
  Vec3[] at = points.toArray();
  float gap = FAR;
  float strain = 0;
  for (int i = 0; i < at.length; i++) {
    gap = Math.min(gap, distances[i]);
    if (i % fabric.side > 0)
      strain = Math.max(strain, at[i].subtract(at[i - 1]).length() / fabric.spacing - 1);
  }
  IO.println(
      String.format(
          Locale.ROOT, "The least gap is %.4f, and the greatest strain %.1f%%", gap, 100 * strain));
  if (!(gap > 0 && gap < fabric.spacing && strain < 0.2))
    throw new AssertionError("The cloth does not lie on the obstacle");
}
