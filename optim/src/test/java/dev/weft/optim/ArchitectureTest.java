package dev.weft.optim;

import dev.weft.testing.Packages;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void packagesFollowThePlan() {
    Packages.check(
        InteriorPoint.class,
        """
        terms [SolutionStatus]:
        model:
        kkt: model
        barrier: terms model kkt
        api: terms model barrier
        modeling: api
        opf.matpower:
        opf.grid: opf.matpower
        opf.formulation: modeling opf.grid
        opf: api modeling opf.matpower opf.grid opf.formulation
        """);
  }
}
