package dev.weft.optim.opf.internal.grid;

import dev.weft.internal.text.BadFileException;
import dev.weft.optim.opf.internal.matpower.CaseFile.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * The hourly cost of an output in per unit: a polynomial plus the highest of some lines.
 *
 * @param coefficients from the constant up
 */
public record Cost(List<Double> coefficients, List<Line> lines) {
  public static final Cost NONE = new Cost(List.of(), List.of());

  private static final int PIECEWISE = 1;
  private static final int POLYNOMIAL = 2;
  private static final int MAX_COEFFICIENTS = 16;

  public record Line(double slope, double intercept) {}

  static Cost of(Row row, double base) throws BadFileException {
    int count = row.whole(4);
    if (count < 0 || count > row.length())
      throw row.error("there is no room for " + count + " terms");
    return switch (row.whole(1)) {
      case PIECEWISE -> piecewise(row, count, base);
      case POLYNOMIAL -> polynomial(row, count, base);
      default -> throw row.error("the model is " + row.whole(1) + ", not 1 or 2");
    };
  }

  private static Cost polynomial(Row row, int count, double base) throws BadFileException {
    if (count > MAX_COEFFICIENTS)
      throw row.error("there are more than " + MAX_COEFFICIENTS + " coefficients");
    List<Double> coefficients = new ArrayList<>();
    for (int power = 0; power < count; power++)
      coefficients.add(row.number(4 + count - power) * Math.pow(base, power));
    return new Cost(coefficients, List.of());
  }

  private static Cost piecewise(Row row, int points, double base) throws BadFileException {
    if (points < 2) throw row.error("a piecewise cost needs at least 2 points");
    List<Line> lines = new ArrayList<>();
    for (int column = 5; column < 3 + 2 * points; column += 2) {
      double width = (row.number(column + 2) - row.number(column)) / base;
      if (width <= 0) throw row.error("the outputs of the points do not ascend");
      double slope = (row.number(column + 3) - row.number(column + 1)) / width;
      // Points that were rounded from a straight line may dip a little.
      if (!lines.isEmpty() && slope < lines.getLast().slope - 1e-4 * Math.abs(slope))
        throw row.error("the cost is not convex");
      double intercept = row.number(column + 1) - slope * row.number(column) / base;
      if (!(Math.abs(intercept) < Network.INFINITE)) throw row.error("the cost is too large");
      lines.add(new Line(slope, intercept));
    }
    return new Cost(List.of(), lines);
  }
}
