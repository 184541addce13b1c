package dev.weft.bench.dense;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import java.util.Arrays;

/** One token of greedy decoding, in the middle of the cache, with Llama 3.2 1B's sizes on a GPU. */
public record Decode(String name, Target target, boolean recorded) implements Workload {
  public static final Decode RECORDED = new Decode("decode", new Target.Ratio(0.6), true);
  public static final Decode EAGER = new Decode("decode-eager", new Target.Ratio(0.15), false);

  private static final Llama.Sizes LARGE = new Llama.Sizes(2048, 16, 32, 8, 8192, 128_256, 512);
  private static final Llama.Sizes SMALL = new Llama.Sizes(64, 2, 4, 2, 128, 1000, 64);
  private static final int FIRST_TOKEN = 1;

  /** The logits have a deviation of 1, and every step is rounded to bf16. */
  private static final double TOLERANCE = 0.25;

  @Override
  public Trial prepare(Device device) {
    Llama.Sizes sizes = Workload.isGpu(device) ? LARGE : SMALL;
    Llama model = new Llama(device, sizes);
    int start = sizes.places() / 2;
    Runnable rewind = () -> model.moveTo(FIRST_TOKEN, start);
    rewind.run();
    Runnable step = recorded ? device.record(model::step)::replay : model::step;
    String size = sizes.layers() + " layers of " + sizes.width() + ", bf16";
    return new Trial(size, 20, step, () -> check(model, start), rewind);
  }

  private static void check(Llama model, int place) {
    int chosen = model.output.toIntArray()[place];
    if (chosen < 0) throw new WrongResultException("there is no token");
    double[] logits = HostLlama.logits(model, FIRST_TOKEN, place);
    requireClose(chosen, logits[chosen], Arrays.stream(logits).max().orElseThrow(), TOLERANCE);
  }
}
