package dev.weft.bench;

/** What a workload should reach on a GPU. */
public sealed interface Target {
  /** At most this much of the fastest peer's time. */
  record Ratio(double limit) implements Target {}

  /** At most this long. There is no peer. */
  record Time(double micros) implements Target {}
}
