package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.passes.Cuts;
import dev.weft.internal.compiler.passes.Resumable;
import java.lang.classfile.CodeBuilder;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A kernel as a program that runs one thread, or one item after another. */
record ScalarCode(Program program, Resumable resumable, Places places) implements RangeCode {
  /** Sizes of pieces, in nodes, that are tried in turn until the methods are short enough. */
  private static final int[] PIECE_SIZES = {1200, 400, 120, 40};

  static ScalarCode of(Kernel kernel) {
    for (int attempt = 0; ; attempt++) {
      Resumable resumable =
          Resumable.of(Cuts.insert(kernel, PIECE_SIZES[attempt]), ScalarCode::pauses);
      Places places = new Places();
      // First, so that a frame starts with the mailbox.
      places.of(resumable.frame());
      List<Consumer<CodeBuilder>> methods = new ArrayList<>();
      for (Resumable.State state : resumable.states())
        methods.add(
            code -> new StateMethod(code, state.body(), resumable.dispatch(), places).write());
      boolean isLast = attempt == PIECE_SIZES.length - 1;
      ProgramClass written;
      try {
        written = new ProgramClass("Kernel_" + kernel.name(), methods, false);
      } catch (IllegalArgumentException e) {
        if (!String.valueOf(e.getMessage()).startsWith("Code length")) throw e;
        if (!isLast) continue;
        throw new CompileError(
            kernel.title()
                + " holds more values at once than a JVM method can. Use arrays of primitives or"
                + " Kernels.local in place of long arrays of objects.");
      }
      if (isLast || written.compilesInHotSpot())
        return new ScalarCode(written.load(), resumable, places);
    }
  }

  @Override
  public int lanes() {
    return 1;
  }

  @Override
  public Runner start(Launch launch, Arena arena) {
    return start(new Worker(launch), arena);
  }

  Runner start(Worker worker, Arena arena) {
    long frame = places.newFrame(arena);
    return (start, end) -> {
      if (start == end) return;
      worker.rangeStart = start;
      worker.rangeEnd = end;
      for (int state = 0; state != Program.ENDED; ) state = program.run(state, worker, frame);
    };
  }

  private static boolean pauses(Instruction i) {
    return switch (i.op()) {
      case YIELD, CUT, MATRIX_PRODUCT -> true;
      default -> i.op().kind() == Op.Kind.COLLECTIVE;
    };
  }
}
