import dev.weft.*;

/** Gravity between all pairs of bodies. Records and their methods cost nothing in a kernel. */
record Vec3(float x, float y, float z) {
  Vec3 plus(Vec3 other) {
    return new Vec3(x + other.x, y + other.y, z + other.z);
  }

  Vec3 times(float factor) {
    return new Vec3(x * factor, y * factor, z * factor);
  }

  float squaredLength() {
    return x * x + y * y + z * z;
  }
}

static Vec3 forceOn(int body, RecordArray<Vec3> positions) {
  Vec3 toOrigin = positions.get(body).times(-1);
  Vec3 force = new Vec3(0, 0, 0);
  for (int other = 0; other < positions.length(); other++) {
    Vec3 apart = positions.get(other).plus(toOrigin);
    float inverse = KernelMath.rsqrt(apart.squaredLength() + 1e-4f);
    force = force.plus(apart.times(inverse * inverse * inverse));
  }
  return force;
}

void main(String[] arguments) {
  Device device = Device.best();
  int n = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 2048;
  CounterRandom random = CounterRandom.of(1);
  try (var _ = Scope.open()) {
    RecordArray<Vec3> positions = RecordArray.zeros(device, Vec3.class, n);
    RecordArray<Vec3> forces = RecordArray.zeros(device, Vec3.class, n);
    device.forEach(
        n,
        i -> {
          CounterRandom own = random.stream(i);
          positions.set(i, new Vec3(own.floatAt(0), own.floatAt(1), own.floatAt(2)));
        });

    device.forEach(n, i -> forces.set(i, forceOn(i, positions)));

    // By Newton's third law the forces cancel.
    Vec3 net = new Vec3(0, 0, 0);
    double total = 0;
    for (Vec3 force : forces.toArray()) {
      net = net.plus(force);
      total += Math.sqrt(force.squaredLength());
    }
    double share = Math.sqrt(net.squaredLength()) / total;
    if (!(share < 1e-5)) throw new AssertionError("The forces add up to " + net);
    IO.println("On %s, the forces on %d bodies cancel to %.1e".formatted(device, n, share));
  }
}
