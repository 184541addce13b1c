package dev.weft.tensor.internal.kernels.reductions;

import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.Program;
import org.jspecify.annotations.Nullable;

/**
 * The part of a line that a thread works on.
 *
 * @param column the line's place among those that lie side by side, if its kernel knows that
 * @param present whether the line exists. If not, the thread repeats the last and stores nothing
 * @param only whether the line has no other part
 * @param layer the thread's first piece
 * @param pieces the whole pieces of the part
 * @param rest the elements after those, which only a {@code forEach} can have
 */
@Unchecked
record Share(
    Lines lines,
    Spread spread,
    long line,
    @Nullable Column column,
    boolean present,
    boolean only,
    int part,
    int layer,
    int pieces,
    int rest) {
  /** The index before the lines' axis, and the one after it. */
  record Column(long outer, int inner) {}

  /** For a line that is known to exist. */
  static Share of(Lines lines, Spread spread, Column column, boolean only, int part) {
    long line = column.outer * lines.inner() + column.inner;
    int pieces = of(lines, spread, line, only, part, 0).pieces;
    return new Share(lines, spread, line, column, true, only, part, 0, pieces, 0);
  }

  static Share of(Lines lines, Spread spread, long line, boolean only, int part, int layer) {
    long whole = (long) spread.share() * spread.neighbours();
    int length = (int) Math.min(whole, lines.length() - part * whole);
    return new Share(
        lines,
        spread,
        Math.min(line, lines.count() - 1),
        null,
        spread.inVectors() || line < lines.count(),
        only,
        part,
        layer,
        Integer.divideUnsigned(length, spread.neighbours()),
        length & (spread.neighbours() - 1));
  }

  /** The number of the piece that the thread takes in some turn. */
  int piece(int turn) {
    return layer + turn * spread.deep();
  }

  /** Whether that piece exists. A whole line has all but a thread's last few elements. */
  boolean has(int turn) {
    boolean early = (spread.held() - turn) * spread.neighbours() > Spread.NEIGHBOURS;
    return (only && early) || piece(turn) < pieces;
  }

  /** Whether it stores what belongs to the whole part. */
  boolean leads() {
    return present && layer == 0;
  }

  /** Fills in the inputs of a program in rows, for an element of the span from {@code start}. */
  void locateInSpan(Object[] registers, long start, long piece) {
    long before = (long) part * spread.share();
    long first = line * lines.length() + before;
    registers[Program.PLACE] = first + start;
    registers[Program.INDEX] = first + piece;
    registers[Program.POSITION] = before + piece;
  }

  /** Fills in the inputs of a program, for one element of a piece. */
  void locate(Object[] registers, int piece, int neighbour) {
    int neighbours = spread.neighbours();
    long position = ((long) part * spread.share() + piece) * neighbours;
    if (column != null) {
      long row = (column.outer * lines.length() + position) * lines.inner();
      registers[Program.PLACE] = row;
      registers[Program.INDEX] = row + column.inner;
      registers[Program.POSITION] = position;
      return;
    }
    long first;
    if (spread.rows()) {
      first = line * lines.length() + position;
      // The mask changes nothing, but shows the compiler that loads and stores can merge.
      if (spread.side() > 0) first &= -neighbours;
    } else {
      long outer = Long.divideUnsigned(line, lines.inner());
      long start = (outer * (lines.length() - 1) + (long) part * spread.share()) * lines.inner();
      first = start + line + Integer.toUnsignedLong(piece) * lines.inner();
    }
    registers[Program.PLACE] = first;
    registers[Program.INDEX] = first + neighbour;
    registers[Program.POSITION] = position + neighbour;
  }
}
