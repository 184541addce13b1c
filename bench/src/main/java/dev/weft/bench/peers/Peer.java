package dev.weft.bench.peers;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Another library's time for one call of a workload. */
public record Peer(String workload, String name, double micros) {
  public static Optional<Peer> fastest(List<Peer> peers) {
    return peers.stream().min(Comparator.comparingDouble(Peer::micros));
  }
}
