package dev.weft.spark.example;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.spark.DeviceBatches;
import dev.weft.spark.DeviceBroadcast;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * A Monte Carlo run of a year's losses on a book of loans. Its answer is the same, bit for bit,
 * however it is partitioned and on whatever devices: a scenario's random numbers depend only on its
 * number, its arithmetic is Java's, and the counts that are added are integers.
 *
 * <p>usage: CreditRisk [SCENARIOS [PARTITIONS]]
 */
public final class CreditRisk {
  private static final int LOANS = 500;
  private static final CounterRandom SCENARIOS = CounterRandom.of(1);

  /** What each loan is for, in thousands, and its chance of being lost. */
  private static final int[] AMOUNTS = new Random(2).ints(LOANS, 1, 101).toArray();

  private static final double[] CHANCES = new Random(3).doubles(LOANS, 0, 0.05).toArray();

  private record Book(I32Array amounts, F64Array chances) {
    int loss(long scenario) {
      CounterRandom random = SCENARIOS.stream(scenario);
      // The economy scales all chances together, by a factor whose mean is 1.
      double draw = random.doubleAt(amounts.length());
      double stress = 3 * draw * draw;
      int loss = 0;
      for (int k = 0; k < amounts.length(); k++) {
        if (random.doubleAt(k) < stress * chances.get(k)) loss += amounts.get(k);
      }
      return loss;
    }
  }

  private CreditRisk() {}

  /** Runs it, and checks the mean against its exact value. */
  public static void main(String[] arguments) {
    if (arguments.length > 2)
      throw new IllegalArgumentException("usage: CreditRisk [SCENARIOS [PARTITIONS]]");
    long scenarios = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1_000_000;
    if (scenarios < 1000) throw new IllegalArgumentException("It takes at least 1000 scenarios");
    try (var spark = new JavaSparkContext(new SparkConf().setAppName("CreditRisk"))) {
      int partitions =
          arguments.length > 1 ? Integer.parseInt(arguments[1]) : spark.defaultParallelism();
      IO.println(report(simulate(spark, scenarios, partitions)));
    }
  }

  /** For each loss, the number of scenarios that have it. */
  public static long[] simulate(JavaSparkContext spark, long scenarios, int partitions) {
    int outcomes = Arrays.stream(AMOUNTS).sum() + 1;
    try (var amounts = DeviceBroadcast.of(spark, AMOUNTS, I32Array::of);
        var chances = DeviceBroadcast.of(spark, CHANCES, F64Array::of)) {
      return DeviceBatches.range(spark, scenarios, partitions)
          .reduce(
              new long[outcomes],
              batch -> count(batch, new Book(amounts.get(), chances.get()), outcomes),
              CreditRisk::add);
    }
  }

  /** The mean loss and the tail. It throws if the mean is five standard errors from the truth. */
  public static String report(long[] counts) {
    long scenarios = Arrays.stream(counts).sum();
    double mean = 0;
    double meanSquare = 0;
    for (int loss = 0; loss < counts.length; loss++) {
      double share = (double) counts[loss] / (double) scenarios;
      mean += share * loss;
      meanSquare += share * loss * loss;
    }
    double error = Math.sqrt((meanSquare - mean * mean) / (double) scenarios);
    double exact = IntStream.range(0, LOANS).mapToDouble(k -> AMOUNTS[k] * CHANCES[k]).sum();
    String report =
        String.format(
            Locale.ROOT,
            "%d scenarios: the mean loss is %.6f (exactly %.2f, standard error %.2f), and 99.9%% lose at most %d",
            scenarios,
            mean,
            exact,
            error,
            quantile(counts, scenarios - scenarios / 1000));
    if (!(Math.abs(mean - exact) < 5 * error)) throw new AssertionError(report);
    return report;
  }

  private static long[] count(I64Array scenarios, Book book, int outcomes) {
    Device device = scenarios.device();
    I64Array counts = I64Array.zeros(device, outcomes);
    device.forEach(scenarios.length(), i -> counts.atomicAdd(book.loss(scenarios.get(i)), 1));
    return counts.toArray();
  }

  private static long[] add(long[] total, long[] more) {
    Arrays.setAll(total, loss -> total[loss] + more[loss]);
    return total;
  }

  private static int quantile(long[] counts, long rank) {
    int loss = 0;
    for (long seen = counts[0]; seen < rank; seen += counts[loss]) loss++;
    return loss;
  }
}
