package dev.weft.internal.cpu;

import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Op;
import dev.weft.internal.passes.Cuts;
import dev.weft.internal.passes.Resumable;
import java.lang.classfile.CodeBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A kernel as a program that runs one thread, or one item after another. */
record ScalarCode(Program program, Resumable resumable, Places places) {
  /** Sizes of pieces, in nodes, that are tried in turn until the methods are short enough. */
  private static final int[] PIECE_SIZES = {1200, 400, 120, 40};

  static ScalarCode of(Kernel kernel) {
    for (int attempt = 0; ; attempt++) {
      Resumable resumable =
          Resumable.of(
              Cuts.insert(kernel, PIECE_SIZES[attempt]),
              i -> i.op().kind() == Op.Kind.COLLECTIVE || i.op() == Op.YIELD || i.op() == Op.CUT);
      Places places = new Places();
      // First, so that a frame starts with the mailbox.
      places.of(resumable.frame());
      List<Consumer<CodeBuilder>> methods = new ArrayList<>();
      for (Resumable.State state : resumable.states())
        methods.add(
            code -> new StateMethod(code, state.body(), resumable.dispatch(), places).write());
      ProgramClass written = new ProgramClass("Kernel_" + kernel.name(), methods, false);
      if (attempt == PIECE_SIZES.length - 1 || written.compilesInHotSpot())
        return new ScalarCode(written.load(), resumable, places);
    }
  }
}
