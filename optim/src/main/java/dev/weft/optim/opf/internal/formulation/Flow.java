package dev.weft.optim.opf.internal.formulation;

import dev.weft.optim.opf.internal.grid.Network.Branch;
import java.util.List;

/** The active or the reactive power into one end of a branch. */
public record Flow(int bus, int farBus, double own, double ofCosine, double ofSine) {
  /** P and Q into the first end, and into the second: the pi model, with a transformer first. */
  public static List<Flow> of(Branch branch) {
    double square =
        branch.resistance() * branch.resistance() + branch.reactance() * branch.reactance();
    double g = branch.resistance() / square;
    double b = -branch.reactance() / square;
    double charged = b + branch.charging() / 2;
    double tap = branch.tap();
    double cos = Math.cos(branch.shift()) / tap;
    double sin = Math.sin(branch.shift()) / tap;
    int from = branch.from();
    int to = branch.to();
    return List.of(
        new Flow(from, to, g / (tap * tap), b * sin - g * cos, -b * cos - g * sin),
        new Flow(from, to, -charged / (tap * tap), b * cos + g * sin, b * sin - g * cos),
        new Flow(to, from, g, -b * sin - g * cos, g * sin - b * cos),
        new Flow(to, from, -charged, b * cos - g * sin, -b * sin - g * cos));
  }

  /** At the two buses' voltages, and the angle by which its own leads. */
  public double at(double voltage, double farVoltage, double angle) {
    double wave = ofCosine * Math.cos(angle) + ofSine * Math.sin(angle);
    return voltage * (own * voltage + farVoltage * wave);
  }
}
