package dev.weft.cli;

import dev.weft.cli.console.Exit;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs small cases of the common commands on the CPU. The launcher has the JVM keep the classes
 * that they load, so that later commands start sooner.
 */
final class Training {
  private static final String GRID =
      """
      function mpc = two_buses
      mpc.version = '2';
      mpc.baseMVA = 100;
      mpc.bus = [1 3 0 0 0 0 1 1 0 230 1 1.1 0.9; 2 1 100 20 0 0 1 1 0 230 1 1.1 0.9];
      mpc.gen = [1 0 0 100 -100 1 100 1 200 0];
      mpc.branch = [1 2 0.01 0.05 0 250 0 0 0 0 1 -30 30];
      mpc.gencost = [2 0 0 3 0.01 10 0];
      """;

  private static final String PROGRAM =
      """
      import dev.weft.*;
      import dev.weft.tensor.*;

      void main() {
        Device device = Device.best();
        F32Array y = F32Array.zeros(device, 64);
        device.forEach(64, i -> y.set(i, (float) Math.sin(i)));
        device.launch(Grid.of(1, 64), t -> y.set(t.index(), t.sum(y.get(t.index()))));
        Tensor x = RandomTensors.of(device, 1).normal(ScalarType.F32, 64, 24);
        Tensor z = x.subtract(x.mean(0)).divide(Statistics.standardDeviation(x, 0));
        Tensor scores = Reductions.softmax(z.matmul(z.transpose()), 1);
        Tensor ranks = Sorting.argSort(Scans.cumulativeSum(scores, 1), 1);
        Tensor found = Indexing.nonZero(Indexing.take(ranks, Reductions.argMax(z, 0), 0).greater(3));
        String _ = "%s %s".formatted(found.sum(), Statistics.median(z, 0));
      }
      """;

  private Training() {}

  static void main() throws IOException {
    System.setProperty("weft.device", "cpu");
    Path grid = Files.createTempFile("weft", ".m");
    Path program = Files.createTempFile("weft", ".java");
    try {
      Files.writeString(grid, GRID);
      Files.writeString(program, PROGRAM);
      run("solve", "poisson3d:8");
      run("solve", "poisson2d:12", "--precond", "amg", "--json");
      run("solve", "poisson2d:8", "--method", "lu");
      run("opf", grid.toString());
      run("run", program.toString());
    } finally {
      Files.delete(grid);
      Files.delete(program);
    }
  }

  private static void run(String... arguments) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    if (Main.execute(nowhere, nowhere, arguments) != Exit.DONE)
      throw new IllegalStateException("weft " + String.join(" ", arguments) + " failed");
  }
}
