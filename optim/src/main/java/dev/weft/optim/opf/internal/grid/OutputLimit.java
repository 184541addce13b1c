package dev.weft.optim.opf.internal.grid;

import dev.weft.internal.text.BadFileException;
import dev.weft.optim.opf.internal.grid.Network.Range;
import dev.weft.optim.opf.internal.matpower.CaseFile.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A range for Q - slope P, in per unit, which ties a generator's two outputs together. */
public record OutputLimit(double slope, Range range) {
  /** Those of a row of {@code gen}, whose outputs have these ranges. */
  static List<OutputLimit> of(Row row, Range p, Range q, double base) throws BadFileException {
    List<OutputLimit> limits = new ArrayList<>(capabilityCurve(row, p, q, base));
    // A generator that can only draw power is a dispatchable load, with a constant power factor.
    // With two limits of Q it has none: MATPOWER refuses that, and PGLib means a plain generator.
    if (p.low() < 0 && p.high() == 0 && (q.low() == 0) != (q.high() == 0)) {
      double slope = (row.number(4) + row.number(5)) / row.number(10);
      limits.add(new OutputLimit(slope, Range.at(0)));
    }
    return limits;
  }

  /**
   * The lines through the least and the greatest Q at two values of P, where they cut the ranges.
   */
  private static List<OutputLimit> capabilityCurve(Row row, Range p, Range q, double base)
      throws BadFileException {
    if (row.length() < 12 || (row.number(11) == 0 && row.number(12) == 0)) return List.of();
    double first = row.number(11) / base;
    double width = row.number(12) / base - first;
    double firstLow = row.number(13) / base;
    double firstHigh = row.number(14) / base;
    double secondLow = row.number(15) / base;
    double secondHigh = row.number(16) / base;
    if (q.low() == q.high()
        && DoubleStream.of(firstLow, firstHigh, secondLow, secondHigh)
            .allMatch(limit -> limit == q.low())) return List.of();
    if (width <= 0) throw row.error("the capability curve needs Pc1 below Pc2");
    if (firstHigh <= firstLow && secondHigh <= secondLow)
      throw row.error("the capability curve is empty");
    double lowSlope = (secondLow - firstLow) / width;
    double highSlope = (secondHigh - firstHigh) / width;
    double low = firstLow - lowSlope * first;
    double high = firstHigh - highSlope * first;
    if (!(Math.abs(low) < Network.INFINITE && Math.abs(high) < Network.INFINITE))
      throw row.error("the capability curve is too steep or too large");
    return Stream.of(
            new OutputLimit(lowSlope, new Range(low, Range.ALL.high())),
            new OutputLimit(highSlope, new Range(Range.ALL.low(), high)))
        .filter(limit -> !limit.holdsThroughout(p, q))
        .toList();
  }

  private boolean holdsThroughout(Range p, Range q) {
    return q.low() - Math.max(slope * p.low(), slope * p.high()) >= range.low()
        && q.high() - Math.min(slope * p.low(), slope * p.high()) <= range.high();
  }
}
