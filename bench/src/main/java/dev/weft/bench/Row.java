package dev.weft.bench;

import dev.weft.bench.peers.Peer;
import dev.weft.bench.timing.Measurement;
import dev.weft.bench.timing.Target;
import java.util.List;
import java.util.Optional;

/**
 * One workload's times, Weft's and its peers'.
 *
 * @param limitMicros the least time that the memory allows, where that is what bounds the workload
 */
public record Row(
    String workload,
    Measurement weft,
    List<Peer> peers,
    Target target,
    Optional<Double> limitMicros) {
  /** The peer that the target refers to, if any ran. */
  public Optional<Peer> fastestPeer() {
    return Peer.fastest(peers);
  }

  /** Weft's time divided by the fastest peer's. */
  public Optional<Double> ratio() {
    return fastestPeer().map(peer -> weft.micros() / peer.micros());
  }

  /** Whether the target is met, unless that takes a peer and none ran. */
  public Optional<Boolean> met() {
    return switch (target) {
      case Target.Ratio(double limit) -> ratio().map(ratio -> ratio <= limit);
      case Target.Rivals _ -> Optional.empty();
      case Target.Time(double micros) -> Optional.of(weft.micros() <= micros);
    };
  }
}
