package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.passes.WaveProduct;
import java.lang.foreign.Arena;
import java.util.List;

/** The compiled steps of a {@link WaveProduct}. */
final class ProductCode {
  private static final int CACHE_LINE = 64;

  private record Step(WaveProduct.Step source, ItemCodes codes) {}

  private final List<Step> steps;
  private final long scratchBytes;

  /** Where the sums lie in a thread's frame. */
  private final long sums;

  ProductCode(Instruction product, long sums, long frameBytes, Simd simd) {
    WaveProduct plan = new WaveProduct(product);
    this.sums = sums;
    scratchBytes = plan.scratchBytes();
    steps =
        plan.steps(frameBytes).stream()
            .map(step -> new Step(step, new ItemCodes(step.kernel(), simd)))
            .toList();
  }

  /** One core's way to run it. */
  final class Runner {
    private final long[][] words = new long[steps.size()][WaveProduct.SUMS + 1];
    private final RangeCode.Runner[] ranges = new RangeCode.Runner[steps.size()];

    Runner(Launch block, Arena arena) {
      long scratch = arena.allocate(scratchBytes, CACHE_LINE).address();
      for (int i = 0; i < ranges.length; i++) {
        WaveProduct.Step step = steps.get(i).source;
        words[i][LaunchWords.COUNT] = (long) step.rows() * step.columns();
        words[i][LaunchWords.COLUMNS] = step.columns();
        words[i][WaveProduct.SCRATCH] = scratch;
        Launch launch =
            new Launch(block.title(), block.executable(), words[i], null, false, block.faults());
        ranges[i] = steps.get(i).codes.choose(launch).start(launch, arena);
      }
    }

    /** Takes the addresses of the factors, and of the frame of the wave's first thread. */
    void run(long left, long right, long frame) {
      for (int i = 0; i < ranges.length; i++) {
        words[i][WaveProduct.LEFT] = left;
        words[i][WaveProduct.RIGHT] = right;
        words[i][WaveProduct.SUMS] = frame + sums;
        ranges[i].run(0, words[i][LaunchWords.COUNT]);
      }
    }
  }
}
