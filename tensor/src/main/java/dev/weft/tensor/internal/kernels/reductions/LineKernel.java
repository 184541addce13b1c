package dev.weft.tensor.internal.kernels.reductions;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.lang.Specialized;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.Fold;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.Step;
import dev.weft.tensor.internal.kernels.reductions.Stages.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program whose reductions all go along the same lines. On a GPU the elements stay in
 * registers from one stage to the next, so a norm or a softmax reads its input once.
 */
@Unchecked
@SuppressWarnings("unchecked") // As in ElementType.
public final class LineKernel {
  /** The elements that a thread of a long line has in flight. */
  private static final int BATCH = 16;

  /** What a launch does about the parts of a line. */
  private enum Mode {
    /** There is only one. */
    WHOLE,
    /** Their blocks exchange their totals, and go on. */
    TEAM,
    /** It only stores their totals. */
    PARTS,
    /** It starts from those. */
    TOTALS
  }

  private final Program program;
  private final Stages stages;
  private final Lines lines;
  private final Spread spread;
  private final Spread ofParts;

  /** How a CPU's vectors go along a row, or null. */
  private final @Nullable Spans spans;

  /** Whether a CPU's vectors go across lines that lie side by side. */
  private final boolean acrossColumns;

  /** Whether a part can have more pieces than a run. */
  private final @Specialized boolean longParts;

  private final DeviceArray<?>[] outputs;

  /** For each reduction the totals of the parts: an array of them, or a team's board. */
  private final DeviceArray<?>[] partials;

  private LineKernel(
      Program program, Lines lines, Spread spread, int elementResults, DeviceArray<?>[] outputs) {
    Device device = outputs[0].device();
    spans = spread.inVectors() ? Spans.of(program, lines, spread) : null;
    acrossColumns =
        !spread.rows()
            && !Tuning.ROW_REDUCTION.cooperates(device)
            && Math.max(lines.inner(), lines.outer() * spread.parts()) <= Integer.MAX_VALUE;
    longParts = !acrossColumns || spread.share() > Spread.RUN;
    boolean inRows =
        spans != null
            ? spans.followRows()
            : acrossColumns && program.rowLength(lines.inner()) == lines.inner();
    this.program =
        inRows
            ? program.inRows()
            : program.inRuns(lines.length() % spread.neighbours() == 0 ? spread.neighbours() : 1);
    Stages loose = Stages.of(this.program.structure(), elementResults, false);
    // Parts that only give totals have no use for what they have read.
    boolean holds =
        spread.held() > 0
            && (spread.parts() == 1 || loose.revisit())
            && loose.allowsCopies(spread.held() * spread.neighbours());
    // A graph may be saved for a GPU, which lacks that much shared memory.
    boolean keeps = spans != null && lines.length() <= Spread.CACHED && !device.isRecording();
    stages =
        holds
            ? Stages.of(this.program.structure(), elementResults, true)
            : keeps ? loose.keeping() : loose;
    this.lines = lines;
    this.spread = spread;
    ofParts = spread.ofParts();
    this.outputs = outputs;
    long count = lines.count() * spread.parts();
    List<DeviceArray<?>> totals = new ArrayList<>();
    for (int s = 0; spread.parts() > 1 && s < stages.all.length; s++) {
      for (Step step : stages.all[s].reductions()) {
        DType<?> type = fold(step).type();
        totals.add(
            stages.revisit()
                ? Exchange.board(device, type, count)
                : DeviceArray.uninitialized(device, type, count));
      }
    }
    partials = totals.toArray(new DeviceArray<?>[0]);
  }

  /**
   * Fills a vector for each result: first those for each element, and then those for each line. The
   * caller has a scope.
   */
  public static void store(
      Program program, Lines lines, Spread spread, int elementResults, DeviceArray<?>[] outputs) {
    LineKernel kernel = new LineKernel(program, lines, spread, elementResults, outputs);
    if (spread.parts() == 1) kernel.launch(Mode.WHOLE, spread);
    else if (kernel.stages.revisit()) kernel.launchTeams();
    else {
      kernel.launch(Mode.PARTS, spread);
      kernel.launch(Mode.TOTALS, kernel.ofParts);
    }
  }

  private void launch(Mode mode, Spread over) {
    Device device = outputs[0].device();
    long count = over.side() == 0 ? lines.count() : over.bands(lines);
    if (acrossColumns)
      device.forEach(
          lines.outer() * over.parts(),
          lines.inner(),
          (band, inner) -> {
            int outer = mode == Mode.PARTS ? band / over.parts() : band;
            int part = mode == Mode.PARTS ? band - outer * over.parts() : 0;
            Share.Column column = new Share.Column(outer, inner);
            compute(null, mode, Share.of(lines, spread, column, mode == Mode.WHOLE, part));
          });
    else if (over.side() == 0)
      device.forEachLong(count * over.parts(), i -> compute(null, mode, over, count, i));
    else
      device.launch(
          Grid.of(count * over.parts(), over.blockSize()),
          t -> compute(t, mode, over, count, Integer.toUnsignedLong(t.block())));
  }

  /** Neighbouring numbers take neighbouring memory. */
  private void compute(@Nullable KernelThread t, Mode mode, Spread over, long bands, long number) {
    if (mode != Mode.PARTS) {
      compute(t, mode, over, number, 0);
      return;
    }
    long fast = over.rows() ? over.parts() : bands;
    long slow = Long.divideUnsigned(number, fast);
    long rest = number - slow * fast;
    compute(t, mode, over, over.rows() ? slow : rest, (int) (over.rows() ? rest : slow));
  }

  private void launchTeams() {
    long bands = spread.bands(lines);
    // One block must be able to load while another waits for its team.
    Grid grid =
        Grid.resident(spread.blockSize())
            .withBlocksPerMultiprocessor(outputs[0].type().bytes() > Float.BYTES ? 1 : 2)
            .withMaxBlocks(bands * spread.parts());
    outputs[0]
        .device()
        .launch(
            grid,
            t -> {
              int teams = Integer.divideUnsigned(t.blockCount(), spread.parts());
              int team = Integer.divideUnsigned(t.block(), spread.parts());
              for (long band = team < teams ? team : bands; band < bands; band += teams)
                compute(t, Mode.TEAM, spread, band, t.block() - team * spread.parts());
            });
  }

  private void compute(@Nullable KernelThread t, Mode mode, Spread over, long band, int part) {
    long line = t == null ? band : band * over.side() + over.lineOf(t.indexInBlock());
    int layer = t == null ? 0 : over.layerOf(t.indexInBlock());
    compute(t, mode, Share.of(lines, spread, line, mode == Mode.WHOLE, part, layer));
  }

  private void compute(@Nullable KernelThread t, Mode mode, Share share) {
    Object[] ofLine = program.registers();
    ofLine[Program.LINE] = share.line();
    Object[][][] held = new Object[stages.hold && mode != Mode.TOTALS ? spread.held() : 0][][];
    // Places past the end repeat the last piece, so that no branch keeps the loads apart.
    for (int p = 0; p < held.length; p++)
      held[p] = piece(share, share.has(p) ? share.piece(p) : share.pieces() - 1);

    DeviceArray<Object> kept =
        t == null || stages.kept == null
            ? null
            : t.shared(stages.kept.type().widened().boxes(), Spread.CACHED);
    int reduced = 0;
    for (int s = 0; s < stages.all.length - 1; s++) {
      Stage stage = stages.all[s];
      Step[] reductions = stage.reductions();
      program.run(stage.ofLine(), ofLine);
      Object[] totals = identities(reductions);
      if (mode == Mode.TOTALS) addParts(share, reductions, totals);
      else if (stages.hold) addHeld(share, stage, ofLine, held, totals);
      else if (spans != null && t != null) addInSpans(t, spans, kept, share, stage, ofLine, totals);
      else addInRuns(share, stage, ofLine, totals);
      for (int r = 0; r < totals.length; r++)
        totals[r] = exchange(t, mode, share, reductions[r], reduced + r, totals[r]);
      if (mode == Mode.PARTS) return;
      for (int r = 0; r < totals.length; r++)
        ofLine[reductions[r].register()] = accumulator(reductions[r]).result().apply(totals[r]);
      reduced += totals.length;
    }
    storeResults(kept, share, ofLine, held);
  }

  private void addHeld(
      Share share, Stage stage, Object[] ofLine, Object[][][] held, Object[] totals) {
    run(stage, ofLine, held);
    for (int p = 0; p < held.length; p++) add(stage, held[p], share.has(p), totals);
  }

  private void addInRuns(Share share, Stage stage, Object[] ofLine, Object[] totals) {
    // A thread loads a batch of pieces at once. Those past the end repeat the last one.
    int batch =
        stages.revisit() || spread.side() == 0 || !stages.allowsCopies(2 * BATCH)
            ? 1
            : BATCH / spread.neighbours();
    addTerms(
        share.layer(),
        share.pieces(),
        batch * spread.deep(),
        batch == 1 && spread.side() > 0 && stages.allowsCopies(BATCH) ? 4 : 1,
        spread.side() == 0 && longParts,
        stage.reductions(),
        totals,
        first -> {
          Object[][][] pieces = new Object[batch][][];
          for (int p = 0; p < batch; p++) {
            int number = first + p * spread.deep();
            pieces[p] = piece(share, p == 0 ? number : Math.min(number, share.pieces() - 1));
          }
          run(stage, ofLine, pieces);
          for (int p = 0; p < batch; p++)
            add(stage, pieces[p], p == 0 || first + p * spread.deep() < share.pieces(), totals);
        });
    forRest(share, stage, ofLine, element -> add(stage, element, true, totals));
  }

  private void addInSpans(
      KernelThread t,
      Spans along,
      @Nullable DeviceArray<Object> kept,
      Share share,
      Stage stage,
      Object[] ofLine,
      Object[] totals) {
    Step[] reductions = stage.reductions();
    Object[] earlier = identities(reductions);
    along.forEach(
        share,
        (start, end) -> {
          boolean turned = along.cut() && start % spread.deep() != 0;
          if (turned) rotate(t, reductions, totals, start);
          forSpan(
              kept, share, stage, ofLine, start, end, element -> add(stage, element, true, totals));
          if (turned) rotate(t, reductions, totals, -start);
          if (along.endsRun(end)) endRun(reductions, totals, earlier);
        });
    for (int r = 0; along.several() && r < totals.length; r++)
      totals[r] = combine(reductions[r], earlier[r], totals[r]);
  }

  /** Each total goes with the same positions, wherever the views' rows cut the line. */
  private void rotate(KernelThread t, Step[] reductions, Object[] totals, long by) {
    Lanes lanes = t.lanes(spread.deep());
    for (int r = 0; r < totals.length; r++)
      totals[r] = lanes.shuffle(fold(reductions[r]).type(), totals[r], lanes.rank() + (int) by);
  }

  private void forSpan(
      @Nullable DeviceArray<Object> kept,
      Share share,
      Stage stage,
      Object[] ofLine,
      long start,
      long end,
      Consumer<Object[][]> user) {
    int register = stages.kept == null ? Step.NONE : stages.kept.register();
    for (long piece = start + share.layer(); piece < end; piece += spread.deep()) {
      Object[][] element = {program.registers()};
      share.locateInSpan(element[0], start, piece);
      if (kept != null && stage.recalls()) element[0][register] = kept.load(piece);
      user.accept(run(stage, ofLine, element)[0]);
      if (kept != null && stage.keeps()) kept.store(piece, element[0][register]);
    }
  }

  private void addParts(Share share, Step[] reductions, Object[] totals) {
    addTerms(
        share.layer(),
        spread.parts(),
        ofParts.deep(),
        ofParts.side() > 0 ? 8 : 1,
        true,
        reductions,
        totals,
        part -> {
          for (int r = 0; r < totals.length; r++)
            totals[r] =
                combine(reductions[r], totals[r], partials[r].load(placeOfPart(share, part)));
        });
  }

  private long placeOfPart(Share share, int part) {
    return spread.rows()
        ? share.line() * spread.parts() + part
        : part * lines.count() + share.line();
  }

  private interface Term {
    void add(int number);
  }

  /**
   * Adds a thread's terms to totals that start as identities. It is one loop, since the compiler
   * evaluates the body of each further level twice more.
   *
   * @param many whether there can be more terms than one run may have
   */
  private void addTerms(
      int first,
      int end,
      int step,
      int unroll,
      boolean many,
      Step[] reductions,
      Object[] totals,
      Term term) {
    Object[] earlier = identities(reductions);
    for (int number = first; number < end; number += step) {
      Kernels.unroll(unroll);
      term.add(number);
      if (many && ((number + step) & (Spread.RUN * step - 1)) < step)
        endRun(reductions, totals, earlier);
    }
    for (int r = 0; many && r < totals.length; r++)
      totals[r] = combine(reductions[r], earlier[r], totals[r]);
  }

  private void endRun(Step[] reductions, Object[] run, Object[] earlier) {
    for (int r = 0; r < run.length; r++) {
      earlier[r] = combine(reductions[r], earlier[r], run[r]);
      run[r] = fold(reductions[r]).identity();
    }
  }

  /** Adds the total of one piece. */
  private void add(Stage stage, Object[][] piece, boolean counts, Object[] totals) {
    for (int r = 0; r < totals.length; r++) {
      Step step = stage.reductions()[r];
      Object sum = operand(step, piece[0]);
      for (int k = 1; k < piece.length; k++) sum = combine(step, sum, operand(step, piece[k]));
      sum = combine(step, totals[r], sum);
      totals[r] = counts ? sum : totals[r];
    }
  }

  /** From a thread's total to that of its line, or else of its part, which is then stored. */
  private Object exchange(
      @Nullable KernelThread t, Mode mode, Share share, Step reduction, int number, Object own) {
    Fold<Object> fold = fold(reduction);
    Object total =
        t == null
            ? own
            : Exchange.inBlock(
                t, mode == Mode.TOTALS ? ofParts : spread, fold, own, stages.revisit());
    if (mode == Mode.PARTS && share.leads())
      ((DeviceArray<Object>) partials[number]).store(placeOfPart(share, share.part()), total);
    if (mode != Mode.TEAM || t == null) return total;
    I64Array board = (I64Array) partials[number];
    return Exchange.inTeam(
        t, board, placeOfPart(share, 0), share.part(), spread.parts(), fold, total);
  }

  private void storeResults(
      @Nullable DeviceArray<Object> kept, Share share, Object[] ofLine, Object[][][] held) {
    Stage last = stages.all[stages.all.length - 1];
    program.run(last.ofLine(), ofLine);
    for (int r = stages.elementResults; r < outputs.length; r++) {
      DeviceArray<Object> output = (DeviceArray<Object>) outputs[r];
      Object value = ofLine[stages.structure.result(r)];
      if (share.leads() && share.part() == 0) output.store(share.line(), value);
    }
    if (stages.elementResults == 0) return;
    if (!share.present()) return;
    if (stages.hold) {
      run(last, ofLine, held);
      for (int p = 0; p < held.length; p++) {
        Object[][] piece = held[p];
        if (share.has(p)) store(piece);
      }
      return;
    }
    if (spans != null) {
      spans.forEach(
          share, (start, end) -> forSpan(kept, share, last, ofLine, start, end, this::store));
      return;
    }
    for (int piece = share.layer(); piece < share.pieces(); piece += spread.deep())
      store(run(last, ofLine, piece(share, piece))[0]);
    forRest(share, last, ofLine, this::store);
  }

  private void store(Object[][] piece) {
    for (int r = 0; r < stages.elementResults; r++) {
      DeviceArray<Object> output = ((DeviceArray<Object>) outputs[r]).withKnownAlignment();
      for (Object[] element : piece)
        output.store((Long) element[Program.INDEX], element[stages.structure.result(r)]);
    }
  }

  /** Computes the elements after the last whole piece, each as a piece of its own. */
  private void forRest(Share share, Stage stage, Object[] ofLine, Consumer<Object[][]> user) {
    for (int k = 0; spread.side() == 0 && spread.neighbours() > 1 && k < share.rest(); k++) {
      Object[][] element = {program.registers()};
      share.locate(element[0], share.pieces(), k);
      user.accept(run(stage, ofLine, element)[0]);
    }
  }

  /** The registers of a piece's elements. */
  private Object[][] piece(Share share, int number) {
    Object[][] piece = new Object[spread.neighbours()][];
    for (int k = 0; k < piece.length; k++) {
      piece[k] = program.registers();
      share.locate(piece[k], number, k);
    }
    return piece;
  }

  /** Runs a stage for all elements of some pieces, which it returns. */
  private Object[][][] run(Stage stage, Object[] ofLine, Object[][]... pieces) {
    int neighbours = pieces[0].length;
    Object[][] elements = new Object[pieces.length * neighbours][];
    for (int e = 0; e < elements.length; e++) {
      elements[e] = pieces[e / neighbours][e % neighbours];
      for (Integer register : stage.fromLine()) elements[e][register] = ofLine[register];
    }
    program.run(stage.ofElements(), elements);
    return pieces;
  }

  private Object[] identities(Step[] reductions) {
    Object[] totals = new Object[reductions.length];
    for (int r = 0; r < totals.length; r++) totals[r] = fold(reductions[r]).identity();
    return totals;
  }

  private Object operand(Step reduction, Object[] element) {
    return accumulator(reduction)
        .operand()
        .of(element[reduction.a()], (Long) element[Program.POSITION]);
  }

  private Object combine(Step reduction, Object a, Object b) {
    return fold(reduction).operator().apply(a, b);
  }

  private Fold<Object> fold(Step reduction) {
    return accumulator(reduction).fold();
  }

  private Accumulator<Object> accumulator(Step reduction) {
    return (Accumulator<Object>) program.argument(reduction);
  }
}
