package dev.weft.sparse;

import dev.weft.testing.Packages;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void packagesFollowThePlan() {
    Packages.check(
        Solver.class,
        """
        terms [KrylovMethod SolveProgress SolveStatus LuStatus Factorization]:
        pattern:
        vectors:
        storage: pattern vectors
        files: pattern storage
        products: pattern vectors storage
        schedules: terms vectors storage products
        preconditioners: pattern vectors storage schedules
        multigrid: pattern vectors storage products schedules preconditioners
        krylov: terms pattern vectors storage products schedules preconditioners
        ordering: pattern vectors
        direct: terms pattern vectors products schedules preconditioners krylov
        direct.supernodal: pattern vectors ordering direct
        direct.lu: terms pattern vectors ordering direct direct.supernodal
        direct.symmetric: pattern vectors ordering direct direct.supernodal
        api: terms pattern vectors storage files products schedules preconditioners multigrid krylov
        lu: terms api pattern vectors direct direct.lu direct.supernodal direct.symmetric
        """);
  }
}
