import dev.weft.*;

// Finds a pendulum's length and friction from where its swings end, by the simulation's gradient.
// The tape differentiates the kernel as it is written, through all of its time steps.

static final int SWINGS = 32;
static final int STEPS = 40;
static final double DT = 0.02;
static final double GRAVITY = 9.81;

/** The angle at the end of one swing. Each starts higher than the last, and runs for longer. */
static double simulate(int swing, double length, double friction) {
  double angle = 0.2 + 1.0 * swing / SWINGS;
  double speed = 0;
  for (int step = 0; step < STEPS + swing; step++) {
    speed -= DT * (GRAVITY / length * Math.sin(angle) + friction * speed);
    angle += DT * speed;
  }
  return angle;
}

void main() {
  Device device = Device.best();
  double[] truth = {1.3, 0.4};
  F64Array seen =
      F64Array.of(
          device,
          IntStream.range(0, SWINGS).mapToDouble(i -> simulate(i, truth[0], truth[1])).toArray());
  F64Array guess = F64Array.of(device, new double[] {1, 0});
  Optimizer adam = Optimizer.of(OptimizerOptions.adam(0.02), guess);

  Graph improve =
      device.record(
          () -> {
            try (var _ = Scope.open();
                Tape tape = Tape.open(device)) {
              tape.watch(guess);
              F64Array squares = F64Array.uninitialized(device, SWINGS);
              device.forEach(
                  SWINGS,
                  i -> {
                    double miss = simulate(i, guess.get(0), guess.get(1)) - seen.get(i);
                    squares.set(i, miss * miss);
                  });
              tape.backward(squares);
              adam.step(tape);
            }
          });
  for (int i = 0; i < 200; i++) improve.replay();

  double[] found = guess.toArray();
  System.out.printf(Locale.ROOT, "length %.3f, friction %.3f%n", found[0], found[1]);
  if (!(Math.hypot(found[0] - truth[0], found[1] - truth[1]) < 1e-3))
    throw new AssertionError("The pendulum has " + Arrays.toString(truth));
}
