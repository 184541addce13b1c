package dev.weft.optim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.optim.opf.Cases;
import dev.weft.optim.opf.OptimalPowerFlow;
import dev.weft.optim.opf.PowerGrid;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/**
 * Gives the same model to Weft and to the libipopt.so that WEFT_IPOPT names, for public problems.
 * The iterations and times are printed.
 */
class IpoptComparisonTest {
  private final Ipopt ipopt = new Ipopt();

  @Test
  void bothFindTheSameOptimum() throws Throwable {
    for (Cases.Published published : Cases.published()) {
      Path file = published.file();
      try (var _ = Scope.open()) {
        OptimalPowerFlow problem = OptimalPowerFlow.of(PowerGrid.read(file), Device.of("cpu"));
        long start = System.nanoTime();
        Solution weft = InteriorPoint.solve(problem, InteriorPointOptions.defaults());
        long middle = System.nanoTime();
        double objective = ipopt.solve(problem);
        assertEquals(0, ipopt.status);
        System.out.printf(
            Locale.ROOT,
            "%s: Weft %d iterations, %.2f s; Ipopt %d iterations, %.2f s and %.2f s in the model%n",
            file.getFileName(),
            weft.iterations(),
            (double) (middle - start) / 1e9,
            ipopt.iterations,
            (double) (System.nanoTime() - middle - ipopt.evaluationNanos) / 1e9,
            (double) ipopt.evaluationNanos / 1e9);
        assertEquals(objective, weft.objective(), 1e-6 * objective, file::toString);
      }
    }
  }

  @Test
  void weftSolvesThePublishedProblemsInAboutAsManyIterations() throws Throwable {
    for (List<Published> set : List.of(Published.hockSchittkowski(), Published.control(1000))) {
      int own = 0;
      int theirs = 0;
      for (Published published : set) {
        Solution weft = published.assertSolved(published.program(), Solves.DEFAULTS);
        double objective = ipopt.solve(published.program().on(Device.of("cpu")));
        System.out.printf(
            Locale.ROOT,
            "%s: Weft %d iterations to %.8g; Ipopt %d to %.8g with status %d%n",
            published.name(),
            weft.iterations(),
            weft.objective(),
            ipopt.iterations,
            objective,
            ipopt.status);
        own += weft.iterations();
        theirs += ipopt.iterations;
      }
      System.out.println("In all: Weft " + own + ", Ipopt " + theirs);
      assertTrue(own <= 1.2 * theirs);
    }
  }
}
