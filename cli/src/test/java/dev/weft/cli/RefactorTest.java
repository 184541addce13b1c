package dev.weft.cli;

import static dev.weft.cli.Result.weft;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.sparse.MatrixMarket;
import dev.weft.sparse.lu.ComputeMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefactorTest {
  @TempDir Path folder;

  @Test
  void reportsEachStepAndWritesTheLastSolution() throws IOException {
    Path good = matrix("good", 4, 1, 1, 4);
    Path x = folder.resolve("x.mtx");
    Path complex =
        Files.writeString(
            folder.resolve("complex.mtx"),
            "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 0 2\n");

    Result result =
        weft(
            "refactor",
            good,
            matrix("near", 5, 1, 2, 4),
            matrix("weak", 1e-20, 1, 1, 1e-20),
            complex,
            "poisson2d:3",
            "--out",
            x,
            "--json");

    JsonObject json = result.assertCode(0).json();
    assertEquals(
        List.of("first", "refactored", "small_pivot", "first", "first"),
        column(json, "factorization"));
    assertEquals(List.of("true", "false", "true", "true", "true"), column(json, "factored_afresh"));
    for (String residual : column(json, "residual"))
      assertEquals(0, Double.parseDouble(residual), 1e-14);
    assertArrayEquals(new double[] {1, 1, 1, 1, 1, 1, 1, 1, 1}, MatrixMarket.readVector(x), 1e-14);
  }

  @Test
  void goesOnAfterAFailedStep() throws IOException {
    Path good = matrix("good", 4, 1, 1, 4);
    Path singular = matrix("singular", 1, 1, 1, 1);
    Path x = folder.resolve("x.mtx");

    Result result =
        weft(
            "refactor",
            good,
            singular,
            good,
            matrix("nan", 1, Double.NaN, 1, 2),
            "--out",
            x,
            "--json");

    JsonObject json = result.assertCode(1).json();
    assertEquals(List.of("solved", "singular", "solved", "not_finite"), column(json, "status"));
    assertEquals("singular", json.get("status").getAsString());
    assertTrue(result.err().contains(singular + ": The matrix is singular"), result.err());
    assertFalse(Files.exists(x));
  }

  @Test
  void aModeRunsWhereItSaysOrIsRefused() {
    assertTrue(
        weft("refactor", "poisson2d:2", "--mode", "cpu")
            .assertCode(0)
            .out()
            .contains("cpu, mode cpu"));
    Device best = Device.best();
    for (String mode : List.of("hybrid", "gpu")) {
      Result result = weft("refactor", "poisson2d:2", "--mode", mode);
      if (ComputeMode.of(best, best) == ComputeMode.CPU) result.assertBadInput("needs a GPU");
      else assertTrue(result.assertCode(0).out().contains(best + ", mode " + mode), result.out());
    }
  }

  @Test
  void solveUsesTheSameLu() throws IOException {
    Path x = folder.resolve("x.mtx");
    Result singular =
        weft("solve", matrix("ones", 1, 1, 1, 1), "--method", "lu", "--out", x, "--json");
    assertEquals("singular", singular.assertCode(1).json().get("status").getAsString());
    assertFalse(Files.exists(x));

    Path zeros =
        Files.writeString(
            folder.resolve("zeros.mtx"), "%%MatrixMarket matrix coordinate real general\n2 2 0\n");
    Result empty = weft("solve", zeros, "--method", "lu", "--out", x, "--json").assertCode(1);
    assertEquals("NaN", empty.json().get("residual").getAsString());
    assertTrue(empty.err().contains("not written"), empty.err());
    assertFalse(Files.exists(x));

    Result solved =
        weft("solve", matrix("swap", 0, 2, 3, 0), "--method", "lu", "--out", x, "--json");
    assertEquals("converged", solved.assertCode(0).json().get("status").getAsString());
    assertArrayEquals(new double[] {1, 1}, MatrixMarket.readVector(x));

    Result strict = weft("solve", "poisson2d:9", "--method", "lu", "--tol", "1e-30", "--json");
    assertEquals("stagnated", strict.assertCode(1).json().get("status").getAsString());
  }

  @Test
  void refusesBadInput() {
    weft("refactor").assertBadInput("MATRIX");
    weft("refactor", "poisson2d:2", folder.resolve("none.mtx")).assertBadInput("none.mtx");
    weft("refactor", "poisson2d:2", "--mode", "fast").assertBadInput("--mode");
  }

  private static List<String> column(JsonObject json, String name) {
    return json.getAsJsonArray("steps").asList().stream()
        .map(step -> step.getAsJsonObject().get(name).getAsString())
        .toList();
  }

  private Path matrix(String name, double a, double b, double c, double d) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".mtx"),
        "%%%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 %s\n1 2 %s\n2 1 %s\n2 2 %s\n"
            .formatted(a, b, c, d));
  }
}
