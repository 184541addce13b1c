package dev.weft;

/** A method of gradient descent and its settings, which mean what PyTorch's do. */
public final class OptimizerOptions {
  final boolean adam;
  final boolean decoupled;
  final double rate;
  final double momentum;
  final double squareDecay;
  final double epsilon;
  final double weightDecay;

  private OptimizerOptions(
      boolean adam,
      boolean decoupled,
      double rate,
      double momentum,
      double squareDecay,
      double epsilon,
      double weightDecay) {
    checkRate(rate);
    check(momentum >= 0 && momentum < 1, "The momentum must be at least 0 and below 1", momentum);
    check(
        squareDecay >= 0 && squareDecay < 1,
        "The decay of squares must be at least 0 and below 1",
        squareDecay);
    check(epsilon > 0 && Double.isFinite(epsilon), "Epsilon must be positive and finite", epsilon);
    check(
        weightDecay >= 0 && Double.isFinite(weightDecay),
        "The weight decay must be finite and not negative",
        weightDecay);
    this.adam = adam;
    this.decoupled = decoupled;
    this.rate = rate;
    this.momentum = momentum;
    this.squareDecay = squareDecay;
    this.epsilon = epsilon;
    this.weightDecay = weightDecay;
  }

  /** Plain descent at this rate, without momentum. */
  public static OptimizerOptions sgd(double rate) {
    return new OptimizerOptions(false, false, rate, 0, 0, 1e-8, 0);
  }

  /**
   * Adam at this rate, with a momentum of 0.9, a decay of squares of 0.999 and an epsilon of 1e-8.
   */
  public static OptimizerOptions adam(double rate) {
    return new OptimizerOptions(true, false, rate, 0.9, 0.999, 1e-8, 0);
  }

  /**
   * Like {@link #adam}, with a weight decay of 0.01 that is no part of the gradient: each step
   * takes the rate times that multiple off each parameter.
   */
  public static OptimizerOptions adamW(double rate) {
    return new OptimizerOptions(true, true, rate, 0.9, 0.999, 1e-8, 0.01);
  }

  /** The rate that an optimizer starts with. */
  public double rate() {
    return rate;
  }

  /** The momentum, which for Adam is the first beta. */
  public double momentum() {
    return momentum;
  }

  /** Adam's second beta. */
  public double squareDecay() {
    return squareDecay;
  }

  /** What is added to Adam's denominator. */
  public double epsilon() {
    return epsilon;
  }

  /** The multiple of each parameter that is added to its gradient, or for AdamW to its step. */
  public double weightDecay() {
    return weightDecay;
  }

  /** With this momentum, which for Adam is the first beta. */
  public OptimizerOptions withMomentum(double value) {
    return new OptimizerOptions(adam, decoupled, rate, value, squareDecay, epsilon, weightDecay);
  }

  /** With this second beta for Adam. Plain descent ignores it. */
  public OptimizerOptions withSquareDecay(double value) {
    return new OptimizerOptions(adam, decoupled, rate, momentum, value, epsilon, weightDecay);
  }

  /** With this added to Adam's denominator. Plain descent ignores it. */
  public OptimizerOptions withEpsilon(double value) {
    return new OptimizerOptions(adam, decoupled, rate, momentum, squareDecay, value, weightDecay);
  }

  /** With this multiple of each parameter added to its gradient, or for AdamW to its step. */
  public OptimizerOptions withWeightDecay(double value) {
    return new OptimizerOptions(adam, decoupled, rate, momentum, squareDecay, epsilon, value);
  }

  static void checkRate(double rate) {
    check(rate >= 0 && Double.isFinite(rate), "The rate must be finite and not negative", rate);
  }

  private static void check(boolean holds, String rule, double value) {
    if (!holds) throw new IllegalArgumentException(rule + ", not " + value);
  }
}
