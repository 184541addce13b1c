package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;
import static dev.weft.tensor.Elementwise.erf;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.KernelMath;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Tensor;
import java.util.stream.IntStream;

/** The price of call options as tensor calls, which fuse into one kernel. */
public final class BlackScholes implements Workload {
  public static final int CPU_BITS = 22;
  private static final double VOLATILITY = 0.3;
  private static final double RATE = 0.02;
  private static final double DRIFT = RATE + VOLATILITY * VOLATILITY / 2;
  private static final double ROOT_HALF = 0.70710678;
  private static final double TOLERANCE = 2e-6;

  @Override
  public String name() {
    return "fused";
  }

  @Override
  public Target target() {
    return new Target.Ratio(1.0);
  }

  @Override
  public Trial prepare(Device device) {
    int bits = Workload.isGpu(device) ? 26 : CPU_BITS;
    CounterRandom random = Inputs.fresh();
    Tensor[] inputs = new Tensor[3];
    for (int i = 0; i < inputs.length; i++)
      inputs[i] = Tensor.of(Inputs.floats(device, random.stream(i), 1 << bits)).add(0.5).eval();
    return TensorTrials.of(
        "2^" + bits + " f32",
        10,
        () -> price(inputs[0], inputs[1], inputs[2]),
        prices -> check(prices, random));
  }

  public static void check(float[] prices, CounterRandom random) {
    IntStream.range(0, prices.length)
        .parallel()
        .forEach(i -> requireClose(i, prices[i], reference(random, i), TOLERANCE));
  }

  private static Tensor price(Tensor spot, Tensor strike, Tensor time) {
    Tensor root = time.sqrt().multiply(VOLATILITY);
    Tensor d1 = spot.divide(strike).log().add(time.multiply(DRIFT)).divide(root);
    Tensor discounted = strike.multiply(time.multiply(-RATE).exp());
    return timesNormal(spot, d1).subtract(timesNormal(discounted, d1.subtract(root)));
  }

  private static Tensor timesNormal(Tensor factor, Tensor x) {
    return factor.multiply(0.5).multiply(erf(x.multiply(ROOT_HALF)).add(1));
  }

  private static double reference(CounterRandom random, int i) {
    double spot = random.stream(0).floatAt(i) + 0.5f;
    double strike = random.stream(1).floatAt(i) + 0.5f;
    double time = random.stream(2).floatAt(i) + 0.5f;
    double root = VOLATILITY * Math.sqrt(time);
    double d1 = (Math.log(spot / strike) + DRIFT * time) / root;
    return spot * normal(d1) - strike * Math.exp(-RATE * time) * normal(d1 - root);
  }

  private static double normal(double x) {
    return 0.5 * (1 + KernelMath.erf(x * ROOT_HALF));
  }
}
