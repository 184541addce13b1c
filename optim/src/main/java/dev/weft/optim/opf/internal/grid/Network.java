package dev.weft.optim.opf.internal.grid;

import dev.weft.internal.text.BadFileException;
import dev.weft.optim.opf.internal.matpower.CaseFile;
import dev.weft.optim.opf.internal.matpower.CaseFile.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The parts of a grid that are in service. Nobody changes its lists. */
public final class Network {
  private static final int REFERENCE = 3;
  private static final int ISOLATED = 4;

  /** The size from which the solver takes a bound for infinite. */
  static final double INFINITE = 1e20;

  /** The MVA that is one per unit. All below is per unit, and in radians. */
  public final double base;

  public final List<Bus> buses = new ArrayList<>();
  public final List<Generator> generators = new ArrayList<>();
  public final List<Branch> branches = new ArrayList<>();
  public final List<DcLine> dcLines = new ArrayList<>();

  /** The place of each bus among {@link #buses}, or -1 if it is isolated. */
  private final Map<Integer, Integer> places = new HashMap<>();

  public record Range(double low, double high) {
    public static final Range ALL = new Range(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    public static Range at(double value) {
      return new Range(value, value);
    }
  }

  /** Only a reference bus has its angle from the file. */
  public record Bus(
      int number,
      boolean reference,
      double angle,
      double demandP,
      double demandQ,
      double conductance,
      double susceptance,
      Range voltage) {}

  /** Its number is its row in the file. */
  public record Generator(
      int number,
      int bus,
      Range p,
      Range q,
      List<OutputLimit> limits,
      Cost costOfP,
      Cost costOfQ) {}

  /** Its number is its row in the file. */
  public record Branch(
      int number,
      int from,
      int to,
      double resistance,
      double reactance,
      double charging,
      double rating,
      double tap,
      double shift,
      Range angle) {}

  public Network(CaseFile file) throws BadFileException {
    List<Row> scalar = file.required("baseMVA");
    if (scalar.size() != 1 || scalar.getFirst().length() != 1 || scalar.getFirst().number(1) <= 0)
      throw file.fileError("mpc.baseMVA must be one positive number");
    base = scalar.getFirst().number(1);
    for (Row row : file.required("bus")) addBus(row);
    if (buses.stream().noneMatch(Bus::reference))
      throw file.fileError("There is no reference bus, of type 3");
    addGenerators(file);
    List<Row> rows = file.required("branch");
    for (int k = 0; k < rows.size(); k++) addBranch(rows.get(k), k + 1);
    addDcLines(file);
  }

  private void addBus(Row row) throws BadFileException {
    int type = row.whole(2);
    if (type < 1 || type > ISOLATED) throw row.error("the type is " + type + ", not 1 to 4");
    if (places.put(row.whole(1), type == ISOLATED ? -1 : buses.size()) != null)
      throw row.error("the number " + row.whole(1) + " is used a second time");
    if (type == ISOLATED) return;
    if (Math.max(Math.abs(row.number(3)), Math.abs(row.number(4))) / base >= INFINITE)
      throw row.error("the demand is too large");
    buses.add(
        new Bus(
            row.whole(1),
            type == REFERENCE,
            type == REFERENCE ? Math.toRadians(row.number(9)) : 0,
            row.number(3) / base,
            row.number(4) / base,
            row.number(5) / base,
            row.number(6) / base,
            range(row, "V", row.limit(13), row.limit(12), 1)));
  }

  private void addGenerators(CaseFile file) throws BadFileException {
    List<Row> rows = file.required("gen");
    List<Row> costs = file.required("gencost");
    boolean reactiveCosts = costs.size() == 2 * rows.size();
    if (costs.size() != rows.size() && !reactiveCosts)
      throw file.fileError(
          "There are " + rows.size() + " generators, but " + costs.size() + " costs");
    for (int k = 0; k < rows.size(); k++) {
      Row row = rows.get(k);
      int bus = place(row, 1);
      if (bus < 0 || row.number(8) <= 0) continue;
      Range p = range(row, "P", row.limit(10), row.limit(9), base);
      Range q = range(row, "Q", row.limit(5), row.limit(4), base);
      generators.add(
          new Generator(
              k + 1,
              bus,
              p,
              q,
              OutputLimit.of(row, p, q, base),
              Cost.of(costs.get(k), base),
              reactiveCosts ? Cost.of(costs.get(rows.size() + k), base) : Cost.NONE));
    }
  }

  private void addBranch(Row row, int number) throws BadFileException {
    int from = place(row, 1);
    int to = place(row, 2);
    if (from < 0 || to < 0 || row.number(11) == 0) return;
    if (row.number(11) != 1) throw row.error("the status is " + row.number(11) + ", not 0 or 1");
    if (from == to) throw row.error("both ends are at bus " + row.whole(1));
    if (row.number(3) == 0 && row.number(4) == 0) throw row.error("the impedance is zero");
    if (row.limit(6) < 0) throw row.error("the rating is negative");
    branches.add(
        new Branch(
            number,
            from,
            to,
            row.number(3),
            row.number(4),
            row.number(5),
            row.limit(6) == 0 ? Double.POSITIVE_INFINITY : row.limit(6) / base,
            row.number(9) == 0 ? 1 : row.number(9),
            Math.toRadians(row.number(10)),
            angleLimits(row)));
  }

  private void addDcLines(CaseFile file) throws BadFileException {
    List<Row> rows = file.optional("dcline");
    List<Row> costs = rows.isEmpty() ? List.of() : file.optional("dclinecost");
    if (!costs.isEmpty() && costs.size() != rows.size())
      throw file.fileError(
          "There are " + rows.size() + " DC lines, but " + costs.size() + " costs");
    for (int k = 0; k < rows.size(); k++) {
      Row row = rows.get(k);
      if (row.number(3) <= 0) continue;
      int from = place(row, 1);
      int to = place(row, 2);
      if (from < 0 || to < 0) continue;
      Cost cost = costs.isEmpty() ? Cost.NONE : Cost.of(costs.get(k), base);
      dcLines.add(DcLine.of(row, k + 1, from, to, cost, base));
    }
  }

  /** A full turn is no limit, and neither are two zeros. */
  private static Range angleLimits(Row row) throws BadFileException {
    if (row.length() < 12 || (row.limit(12) == 0 && row.limit(13) == 0)) return Range.ALL;
    double low = row.limit(12) <= -360 ? Range.ALL.low : row.limit(12);
    double high = row.limit(13) >= 360 ? Range.ALL.high : row.limit(13);
    return range(row, "ang", low, high, Math.toDegrees(1));
  }

  private int place(Row row, int column) throws BadFileException {
    Integer place = places.get(row.whole(column));
    if (place == null) throw row.error("bus " + row.whole(column) + " does not exist");
    return place;
  }

  static Range range(Row row, String name, double low, double high, double unit)
      throws BadFileException {
    if (low > high || low / unit >= INFINITE || high / unit <= -INFINITE)
      throw row.error("no value lies from " + name + "min " + low + " to " + name + "max " + high);
    return new Range(low / unit, high / unit);
  }
}
