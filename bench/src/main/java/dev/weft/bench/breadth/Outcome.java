package dev.weft.bench.breadth;

import dev.weft.bench.peers.Peer;
import dev.weft.bench.timing.Measurement;
import java.util.List;
import java.util.Optional;

/**
 * The times of one case.
 *
 * @param weft its set-up time is that of the first call
 * @param bytes of the inputs and the result
 * @param peers those whose result agrees with Weft's, or all if none does
 * @param differs whether there are peers, and none agrees
 */
public record Outcome(
    String name, Measurement weft, long bytes, List<Peer> peers, boolean differs) {
  public Optional<Peer> fastestPeer() {
    return Peer.fastest(peers);
  }

  /** Weft's time divided by the fastest peer's. */
  public Optional<Double> ratio() {
    return fastestPeer().map(peer -> weft.micros() / peer.micros());
  }

  public double gigabytesPerSecond() {
    return (double) bytes / weft.micros() / 1e3;
  }
}
