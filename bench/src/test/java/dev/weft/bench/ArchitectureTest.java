package dev.weft.bench;

import dev.weft.testing.Packages;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void packagesFollowThePlan() {
    Packages.check(
        Suite.class,
        """
        timing:
        dense: timing
        batched: timing dense
        geometry: timing
        kernels: timing
        startup: timing
        peers: timing
        breadth: timing peers
        sparse: timing dense
        cpu: timing dense kernels sparse
        api: timing dense batched geometry kernels peers sparse cpu startup
        """);
  }
}
