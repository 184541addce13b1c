package dev.weft.optim.opf.internal.formulation;

import dev.weft.F64Array;
import dev.weft.optim.opf.internal.grid.Network.Branch;
import java.util.List;

/**
 * One end of a branch. The current into it is its own admittance times its bus's voltage, plus the
 * mutual admittance times the far one's.
 */
public record BranchEnd(
    int bus, int farBus, double ownG, double ownB, double mutualG, double mutualB) {
  /** The pi model, with an ideal transformer at the first end. */
  public static List<BranchEnd> of(Branch branch) {
    double square =
        branch.resistance() * branch.resistance() + branch.reactance() * branch.reactance();
    double g = branch.resistance() / square;
    double b = -branch.reactance() / square;
    double charged = b + branch.charging() / 2;
    double tap = branch.tap();
    double cos = Math.cos(branch.shift()) / tap;
    double sin = Math.sin(branch.shift()) / tap;
    return List.of(
        new BranchEnd(
            branch.from(),
            branch.to(),
            g / (tap * tap),
            charged / (tap * tap),
            b * sin - g * cos,
            -b * cos - g * sin),
        new BranchEnd(
            branch.to(), branch.from(), g, charged, -b * sin - g * cos, g * sin - b * cos));
  }

  /** The flows at the voltages in x. */
  public State at(F64Array x) {
    return at(x.get(2L * bus + 1), x.get(2L * farBus + 1), x.get(2L * bus) - x.get(2L * farBus));
  }

  /** The flows at two magnitudes, and the angle by which the first leads. */
  public State at(double v, double w, double difference) {
    double cos = Math.cos(difference);
    double sin = Math.sin(difference);
    return new State(this, v, w, mutualG * cos + mutualB * sin, mutualG * sin - mutualB * cos);
  }

  /** P = ownG v² + v w inPhase, and Q = -ownB v² + v w quadrature. */
  public record State(BranchEnd end, double v, double w, double inPhase, double quadrature) {
    /** The flow {@code p} P + {@code q} Q. */
    public Flow mix(double p, double q) {
      return new Flow(
          v,
          w,
          p * end.ownG - q * end.ownB,
          p * inPhase + q * quadrature,
          q * inPhase - p * quadrature);
    }
  }

  /**
   * The function own v² + v w wave, of the two magnitudes and of a sinusoid in the angles'
   * difference, whose derivative is {@code slope}.
   */
  public record Flow(double v, double w, double own, double wave, double slope) {
    public double value() {
      return v * (own * v + w * wave);
    }

    /** By the angle, the far angle, the magnitude and the far magnitude. */
    public void storeGradient(F64Array out, long at) {
      out.set(at, v * w * slope);
      out.set(at + 1, -v * w * slope);
      out.set(at + 2, 2 * own * v + w * wave);
      out.set(at + 3, v * wave);
    }

    /** The upper triangle in the same order, without its last entry, which is zero. */
    public void storeHessian(F64Array out, long at) {
      out.set(at, -v * w * wave);
      out.set(at + 1, v * w * wave);
      out.set(at + 2, w * slope);
      out.set(at + 3, v * slope);
      out.set(at + 4, -v * w * wave);
      out.set(at + 5, -w * slope);
      out.set(at + 6, -v * slope);
      out.set(at + 7, 2 * own);
      out.set(at + 8, wave);
    }
  }
}
