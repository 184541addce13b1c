package dev.weft.optim;

/** A value with its derivatives along two directions, and along both at once. */
record HyperDual(double value, double first, double second, double mixed) {
  HyperDual plus(HyperDual b) {
    return new HyperDual(value + b.value, first + b.first, second + b.second, mixed + b.mixed);
  }

  HyperDual times(HyperDual b) {
    return new HyperDual(
        value * b.value,
        first * b.value + value * b.first,
        second * b.value + value * b.second,
        mixed * b.value + first * b.second + second * b.first + value * b.mixed);
  }

  HyperDual power(double p) {
    if (p == 1) return this;
    double lowered = Math.pow(value, p - 2);
    return chain(Math.pow(value, p), p * Math.pow(value, p - 1), p * (p - 1) * lowered);
  }

  HyperDual apply(String function) {
    return switch (function) {
      case "sin" -> chain(Math.sin(value), Math.cos(value), -Math.sin(value));
      case "cos" -> chain(Math.cos(value), -Math.sin(value), -Math.cos(value));
      case "exp" -> chain(Math.exp(value), Math.exp(value), Math.exp(value));
      case "log" -> chain(Math.log(value), 1 / value, -1 / (value * value));
      default -> power(0.5);
    };
  }

  private HyperDual chain(double f, double slope, double curvature) {
    return new HyperDual(
        f, slope * first, slope * second, slope * mixed + curvature * first * second);
  }
}
