package dev.weft.optim.opf.internal.grid;

import dev.weft.internal.text.BadFileException;
import dev.weft.optim.opf.internal.grid.Network.Range;
import dev.weft.optim.opf.internal.matpower.CaseFile.Row;

/**
 * A DC line as MATPOWER's toggle_dcline has it, in per unit. It draws a flow at its first bus,
 * delivers that less a linear loss at the other, and feeds in reactive power at both.
 *
 * @param number its row in the file
 * @param cost of the flow
 */
public record DcLine(
    int number,
    int from,
    int to,
    Range flow,
    Range fromQ,
    Range toQ,
    double fixedLoss,
    double lossShare,
    Cost cost) {
  static DcLine of(Row row, int number, int from, int to, Cost cost, double base)
      throws BadFileException {
    if (from == to) throw row.error("both ends are at bus " + row.whole(1));
    double fixedLoss = row.number(16);
    double share = row.number(17);
    if (Math.abs(share) >= 1) throw row.error("loss1 is " + share + ", not a share of the flow");
    if (Math.abs(fixedLoss) / base >= Network.INFINITE) throw row.error("loss0 is too large");
    // A negative limit is for power that runs backwards, and holds where that enters the line.
    double low = row.limit(10) < 0 ? (row.limit(10) + fixedLoss) / (1 - share) : row.limit(10);
    double high = row.limit(11) < 0 ? (row.limit(11) + fixedLoss) / (1 - share) : row.limit(11);
    return new DcLine(
        number,
        from,
        to,
        Network.range(row, "P", low, high, base),
        Network.range(row, "Q", row.limit(12), row.limit(13), base),
        Network.range(row, "Q", row.limit(14), row.limit(15), base),
        fixedLoss / base,
        share,
        cost);
  }

  /** What the second bus gets of a flow. */
  public double delivered(double drawn) {
    return (1 - lossShare) * drawn - fixedLoss;
  }
}
