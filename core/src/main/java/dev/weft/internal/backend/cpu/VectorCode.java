package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.simd.Step;
import dev.weft.internal.backend.simd.Vectorizer;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.lanes.Refusal;
import java.lang.classfile.CodeBuilder;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A kernel as a program that runs {@code lanes} neighbouring items at a time, on the Vector API.
 */
record VectorCode(
    Program program, int lanes, int coldMethods, Places places, Form form, ScalarCode scalar)
    implements RangeCode {
  /**
   * The loads and stores of vectors that a method may have. HotSpot's first compiler inlines each
   * as some 15 blocks, and its stack overflows at 4,000 in a row.
   */
  private static final int MAX_ACCESSES = 140;

  /** Throws a {@link Refusal} if the kernel stays scalar. */
  static VectorCode of(Kernel kernel, ScalarCode scalar, int bits, boolean evenIfSlower) {
    Vectorizer.Code vectorized = Vectorizer.apply(kernel, bits, evenIfSlower);
    Places places = new Places();
    List<Consumer<CodeBuilder>> methods = new ArrayList<>();
    for (List<Step> part : vectorized.parts())
      methods.add(code -> new VectorMethod(code, part, places).write());
    ProgramClass written = new ProgramClass("Lanes_" + kernel.name(), methods, true);
    if (vectorized.parts().stream().anyMatch(part -> accesses(part) > MAX_ACCESSES)
        || (!evenIfSlower && !written.compilesInHotSpot()))
      throw new Refusal("too many of its values are in use at once");
    return new VectorCode(
        written.load(), vectorized.lanes(), methods.size(), places, kernel.form(), scalar);
  }

  @Override
  public Runner start(Launch launch, Arena arena) {
    Worker worker = new Worker(launch);
    Runner oneByOne = scalar.start(worker, arena);
    worker.scalarGroup = first -> oneByOne.run(first, first + lanes);
    long frame = places.newFrame(arena);
    long rowLength = ItemCodes.rowLength(form, launch);
    return new Runner() {
      // What is left of a row after its whole groups goes one by one.
      @Override
      public void run(long start, long end) {
        boolean groupsFillRows = rowLength % lanes == 0 && start % lanes == 0;
        while (start < end) {
          long stop = groupsFillRows ? end : Math.min(end, (start / rowLength + 1) * rowLength);
          long tail = stop - (stop - start) % lanes;
          if (tail > start) {
            worker.rangeStart = start;
            worker.rangeEnd = tail;
            program.run(0, worker, frame);
            worker.reportLaneFault();
          }
          oneByOne.run(tail, stop);
          start = stop;
        }
      }

      @Override
      public void callIdly(int times) {
        worker.idle = true;
        for (int call = 0; call < times * coldMethods; call++)
          program.run(call % coldMethods, worker, 0);
        worker.idle = false;
      }
    };
  }

  private static long accesses(List<Step> part) {
    return part.stream()
        .filter(step -> step instanceof Step.Call call && call.accessesMemory())
        .count();
  }
}
