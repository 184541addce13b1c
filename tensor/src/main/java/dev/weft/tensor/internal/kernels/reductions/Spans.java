package dev.weft.tensor.internal.kernels.reductions;

import dev.weft.Unchecked;
import dev.weft.internal.lang.Specialized;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.Program;

/**
 * The stretches in which a CPU's vector goes along a part of a row. One ends where a run of sums
 * does, and where the row of a view does.
 *
 * @param row the length of those rows
 * @param run the elements of a run
 * @param followRows whether the views have one stride along a span
 * @param cut whether a line has several of their rows
 * @param several whether a part can have more than one span
 */
@Unchecked
record Spans(
    long row,
    @Specialized int run,
    @Specialized boolean followRows,
    @Specialized boolean cut,
    @Specialized boolean several) {
  /** What is done for the pieces from {@code start} up to {@code end}. */
  interface Body {
    void accept(long start, long end);
  }

  static Spans of(Program program, Lines lines, Spread spread) {
    long row = program.rowLength(lines.length());
    int run = Spread.RUN * spread.deep();
    boolean followRows = row >= Math.min(spread.deep() / 2, lines.length());
    boolean cut = followRows && row < lines.length();
    return new Spans(row, run, followRows, cut, cut || spread.share() > run);
  }

  void forEach(Share share, Body body) {
    if (!several) {
      body.accept(0, share.pieces());
      return;
    }
    long rowEnd = cut ? row - (long) share.part() * share.spread().share() % row : 0;
    for (long start = 0, end; start < share.pieces(); start = end) {
      end = Math.min(share.pieces(), (start & -run) + run);
      if (cut) {
        end = Math.min(end, rowEnd);
        rowEnd += end == rowEnd ? row : 0;
      }
      body.accept(start, end);
    }
  }

  boolean endsRun(long end) {
    return several && (end & (run - 1)) == 0;
  }
}
