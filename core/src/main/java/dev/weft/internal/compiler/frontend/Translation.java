package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A kernel's IR for one shape of captures. */
public final class Translation {
  private final Kernel kernel;
  private final Map<Integer, Integer> slots = new HashMap<>();
  private final boolean readsVariables;
  private final boolean runsAsJava;
  private final List<Object> tables;
  private final Shape shape;

  private Translation(Kernel kernel, Capture capture, boolean runsAsJava) {
    this.runsAsJava = runsAsJava;
    this.kernel = kernel;
    for (Map.Entry<Buffer, Integer> slot : capture.bufferSlots.entrySet())
      slots.put(slot.getKey().argument(), slot.getValue());
    this.readsVariables = capture.readsVariables;
    this.tables = List.copyOf(capture.tables);
    this.shape = new Shape(capture.shape, capture.classes);
  }

  /**
   * Evaluates the body in {@code bindings}, and leaves there what this launch captured.
   *
   * @param differentiates whether to mark what the code says about its derivatives
   * @param cleanUp removes dead code, so that only real faults count
   * @throws CompileError if the kernel is outside the language
   */
  public static Translation of(
      Bindings bindings,
      Form form,
      Machine machine,
      boolean differentiates,
      UnaryOperator<Kernel> cleanUp) {
    return of(new Capture(bindings, null), form, machine, differentiates, cleanUp);
  }

  /** The same for a transcript's launch, which it fills in. */
  public static Translation of(
      Transcript transcript,
      Form form,
      Machine machine,
      boolean differentiates,
      UnaryOperator<Kernel> cleanUp) {
    return of(transcript.capture(), form, machine, differentiates, cleanUp);
  }

  /** With the kernel that came of the same questions and answers before. */
  public static Translation of(Transcript transcript, Kernel kernel, boolean runsAsJava) {
    return new Translation(kernel, transcript.capture(), runsAsJava);
  }

  private static Translation of(
      Capture capture,
      Form form,
      Machine machine,
      boolean differentiates,
      UnaryOperator<Kernel> cleanUp) {
    Evaluation.Findings known = Evaluation.Findings.NONE;
    while (true) {
      Evaluation evaluation = new Evaluation(capture, form, machine, known, differentiates);
      Kernel kernel = cleanUp.apply(evaluation.run());
      // A thread that faults leaves its group, which unchecked collectives must then notice too.
      boolean counts =
          known.countsAllGroups() || (evaluation.hasUncountedGroups && kernel.canFault());
      boolean wholeRows = known.wholeRows() || evaluation.asksForWholeRows;
      if (counts == known.countsAllGroups() && wholeRows == known.wholeRows())
        return new Translation(kernel, capture, !evaluation.partials.wereMade());
      known = new Evaluation.Findings(counts, wholeRows);
    }
  }

  public Kernel kernel() {
    return kernel;
  }

  public Shape shape() {
    return shape;
  }

  /** Whether the lambda could see other captures if it were called later. */
  public boolean readsVariables() {
    return readsVariables;
  }

  /** Whether the JVM could call the lambda itself. It cannot take derivatives. */
  public boolean runsAsJava() {
    return runsAsJava;
  }

  /** The Java arrays whose contents are part of the code. */
  public List<Object> tables() {
    return tables;
  }

  /** The slot of the {@link Memory} or Java array behind a captured buffer, or -1. */
  public int slotOf(Buffer buffer) {
    return slots.getOrDefault(buffer.argument(), -1);
  }
}
