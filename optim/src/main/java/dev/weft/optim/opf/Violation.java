package dev.weft.optim.opf;

import java.util.List;
import java.util.Locale;

/** A law or limit that a {@link Dispatch} breaks, by the case's own numbers. It is immutable. */
public final class Violation {
  /** What is broken. More kinds may come. */
  public enum Kind {
    /** A bus lacks so many MW, or has too many if the amount is negative. */
    ACTIVE_BALANCE("bus", "MW"),
    /** A bus lacks so many MVAr, or has too many if the amount is negative. */
    REACTIVE_BALANCE("bus", "MVAr"),
    /** The busier end of a branch carries so many MVA more than its rating. */
    RATING("branch", "MVA"),
    /** The angle across a branch is so many degrees outside its limits. */
    ANGLE("branch", "degrees"),
    /** A generator is so many MVAr outside its capability curve, or off its power factor. */
    CAPABILITY("generator", "MVAr");

    private final String element;
    private final String unit;

    Kind(String element, String unit) {
      this.element = element;
      this.unit = unit;
    }

    /** "bus", "branch" or "generator". */
    public String element() {
      return element;
    }

    /** The unit of the amount. */
    public String unit() {
      return unit;
    }
  }

  private final Kind kind;
  private final int number;
  private final List<Integer> buses;
  private final double amount;

  Violation(Kind kind, int number, List<Integer> buses, double amount) {
    this.kind = kind;
    this.number = number;
    this.buses = buses;
    this.amount = amount;
  }

  /** What is broken. */
  public Kind kind() {
    return kind;
  }

  /** A bus's number, or the row of a branch or generator in the file's table, from 1. */
  public int number() {
    return number;
  }

  /** The numbers of a branch's two buses, or of the one bus of anything else. */
  public List<Integer> buses() {
    return buses;
  }

  /** How much, in the unit of its kind. */
  public double amount() {
    return amount;
  }

  /** A sentence without its full stop, such as "bus 7 lacks 30.00 MW". */
  @Override
  public String toString() {
    String size = String.format(Locale.ROOT, "%.4g %s", Math.abs(amount), kind.unit);
    String branch =
        "branch %s from bus %s to %s".formatted(number, buses.getFirst(), buses.getLast());
    return switch (kind) {
      case ACTIVE_BALANCE, REACTIVE_BALANCE ->
          "bus " + number + (amount > 0 ? " lacks " + size : " has " + size + " too much");
      case RATING -> branch + " is " + size + " over its rating";
      case ANGLE -> branch + " is " + size + " outside its angle limits";
      case CAPABILITY ->
          "generator %s at bus %s is %s outside its capability"
              .formatted(number, buses.getFirst(), size);
    };
  }
}
