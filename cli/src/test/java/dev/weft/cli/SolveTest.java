package dev.weft.cli;

import static dev.weft.cli.Result.weft;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.weft.Complex128;
import dev.weft.Device;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.MatrixMarket;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SolveTest {
  private static final String COORDINATE = "%%MatrixMarket matrix coordinate real general\n";
  private static final String ARRAY = "%%MatrixMarket matrix array real general\n";
  private static final Pattern SINGULAR =
      Pattern.compile("(bcspwr10|rajat01|adjacency|luxembourg_osm|H_\\d+)\\.mtx");

  @TempDir Path folder;

  @OnEveryDevice
  void theDefaultSolutionIsOnes(Device device) throws IOException {
    Path x = folder.resolve("x.mtx");

    Result result = weft("solve", "poisson3d:6", "--device", device, "--out", x, "--json");

    JsonObject json = result.assertCode(0).json();
    assertEquals("", result.err());
    assertEquals(
        List.of(
            "device", "method", "preconditioner", "status", "iterations", "residual", "seconds"),
        List.copyOf(json.keySet()));
    assertEquals(device.name(), json.get("device").getAsString());
    assertEquals("converged", json.get("status").getAsString());
    double[] solution = MatrixMarket.readVector(x);
    assertEquals(216, solution.length);
    for (double value : solution) assertEquals(1, value, 1e-7);
  }

  @Test
  void aPlotChangesNothingAndIsDrawnEvenIfTheSolveFails() throws IOException {
    Tools.assumeFonts();
    Path plot = folder.resolve("plot.png");
    JsonObject plain = weft("solve", "poisson3d:6", "--json").assertCode(0).json();
    JsonObject drawn = weft("solve", "poisson3d:6", "--plot", plot, "--json").assertCode(0).json();
    assertEquals(plain.get("iterations"), drawn.get("iterations"));
    assertEquals(plain.get("residual"), drawn.get("residual"));
    assertEquals(800, ImageIO.read(plot.toFile()).getWidth());

    byte[] converged = Files.readAllBytes(plot);
    weft("solve", "poisson3d:6", "--max-iterations", 2, "--plot", plot).assertCode(1);
    assertTrue(Arrays.mismatch(converged, Files.readAllBytes(plot)) > 0);
    weft("solve", "poisson3d:6", "--plot", folder.resolve("x.svg")).assertBadInput("x.svg", ".png");
    weft("solve", "poisson3d:6", "--plot", folder.resolve("no/x.png")).assertBadInput("No such");
    weft("solve", "poisson3d:6", "--method", "lu", "--plot", plot).assertBadInput("--plot", "lu");
  }

  @Test
  void takesARightHandSide() throws IOException {
    Path a = file("a.mtx", COORDINATE + "2 2 4\n1 1 4\n1 2 1\n2 1 1\n2 2 3\n");
    Path b = file("b.mtx", ARRAY + "2 1\n1\n2\n");
    Path x = folder.resolve("x.mtx.gz");

    String text = weft("solve", a, "--rhs", b, "--method", "cg", "--out", x).assertCode(0).out();

    assertTrue(text.contains("status      converged"), text);
    assertArrayEquals(new double[] {1 / 11.0, 7 / 11.0}, MatrixMarket.readVector(x), 1e-12);
  }

  @ParameterizedTest
  @CsvSource({
    "--precond, jacobi, 0, converged, 1",
    "--precond, none, 0, converged, 3",
    "--precond, ilu0, 0, converged, 1",
    "--tol, 2, 0, converged, 0",
    "--max-iterations, 0, 1, iteration_limit, 0"
  })
  void optionsReachTheSolver(String option, String value, int code, String status, int iterations)
      throws IOException {
    Path diagonal = file("a.mtx", COORDINATE + "3 3 3\n1 1 1\n2 2 2\n3 3 3\n");

    JsonObject json = weft("solve", diagonal, option, value, "--json").assertCode(code).json();

    assertEquals(status, json.get("status").getAsString());
    assertEquals(iterations, json.get("iterations").getAsInt());
  }

  @ParameterizedTest
  @CsvSource({
    "4;1;1;3, cg, jacobi",
    "-4;1;1;-3, cg, jacobi",
    "4;1;1;-3, cr, jacobi",
    "4;1;1;0, cr, none",
    "4;2;1;3, bicgstab, jacobi",
    "0;-1;1;0, gmres, none"
  })
  void picksWhatSuitsTheMatrix(String elements, String method, String preconditioner)
      throws IOException {
    Path a = file("a.mtx", ARRAY + "2 2\n" + elements.replace(';', '\n') + "\n");

    JsonObject json = weft("solve", a, "--json").assertCode(0).json();

    assertEquals(method, json.get("method").getAsString());
    assertEquals(preconditioner, json.get("preconditioner").getAsString());
  }

  @Test
  void aNamedPreconditionerIsNeverReplaced() throws IOException {
    Path swap = file("a.mtx", COORDINATE + "2 2 2\n1 2 1\n2 1 1\n");
    assertRefused("diagonal", swap, "--precond", "jacobi");
    assertRefused("diagonal", swap, "--precond", "ilu0");
    assertRefused("diagonal", swap, "--precond", "amg");
    assertRefused("--side", swap, "--method", "fgmres", "--side", "left");
  }

  @OnFastDevices
  void multigridTakesFewIterations(Device device) {
    Result result =
        weft("solve", "poisson2d:100", "--precond", "amg", "--device", device, "--json");

    JsonObject json = result.assertCode(0).json();
    assertEquals("amg", json.get("preconditioner").getAsString());
    assertTrue(json.get("iterations").getAsInt() <= 20, json.toString());
  }

  @Test
  void solvesComplexSystems() throws IOException {
    String complex = ARRAY.replace("real", "complex");
    Path a = file("a.mtx", complex + "2 2\n0 2\n0 0\n1 0\n1 0\n");
    Path b = file("b.mtx", complex + "2 1\n2 1\n0 1\n");
    Path x = folder.resolve("x.mtx");

    weft("solve", a, "--rhs", b, "--method", "gmres", "--out", x).assertCode(0);

    assertArrayEquals(new double[] {0, 0}, MatrixMarket.read(x).values(), 1e-12);
    assertArrayEquals(new double[] {-1, 1}, MatrixMarket.read(x).imaginaryValues(), 1e-12);
  }

  @Test
  void aResidualThatIsNotFiniteIsAString() throws IOException {
    Path b = file("b.mtx", ARRAY + "1 1\nnan\n");

    JsonObject json = weft("solve", "poisson2d:1", "--rhs", b, "--json").assertCode(1).json();

    assertEquals("not_finite", json.get("status").getAsString());
    assertTrue(json.getAsJsonPrimitive("residual").isString());
  }

  @ParameterizedTest
  @CsvSource({
    "2 2 2;1 1 1, a.mtx:",
    "2 2 2;1 1 1;3 2 1, a.mtx:4",
    "2 2 9000000000;1 1 1, a.mtx:",
    "2000000 2000000 1900000000;1 1 1, a.mtx:",
    "2 3 1;1 1 1, not square"
  })
  void aBadMatrixIsBadInput(String lines, String cause) throws IOException {
    assertRefused(cause, file("a.mtx", COORDINATE + lines.replace(';', '\n') + "\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "--tol, tiny",
    "--tol, -1",
    "--tol, NaN",
    "--max-iterations, -1",
    "--max-iterations, 1.5",
    "--method, magic",
    "--restart, 0",
    "--side, up",
    "--precond, ilu",
    "--device, tpu",
    "--device, cuda:999"
  })
  void aBadOptionIsNamed(String option, String value) {
    assertRefused(option, "poisson2d:3", option, value);
  }

  @ParameterizedTest
  @CsvSource({
    "poisson2d:",
    "poisson2d:0",
    "poisson3d:-4",
    "poisson3d:ten",
    "poisson3d:100000",
    "absent.mtx"
  })
  void aBadMatrixNameIsNamed(String name) {
    assertRefused(name, name);
  }

  @Test
  void unsuitableFilesAreBadInput() throws IOException {
    assertRefused(folder.toString(), folder);
    assertRefused(
        "not a vector", "poisson2d:2", "--rhs", file("m.mtx", ARRAY + "2 2\n1\n2\n3\n4\n"));
    assertRefused("length 2", "poisson2d:3", "--rhs", file("b.mtx", ARRAY + "2 1\n1\n2\n"));
    assertRefused("No such file", "poisson2d:3", "--rhs", folder.resolve("absent.mtx"));
  }

  @Test
  void theOutputIsCheckedFirstAndLeftAloneOnBadInput() throws IOException {
    assertRefused("Cannot write", "absent.mtx", "--out", folder.resolve("absent/x.mtx"));
    assertRefused("Cannot write", "absent.mtx", "--out", folder);

    Path old = file("old.mtx", "kept");
    assertRefused("Cannot read", "absent.mtx", "--out", old);
    assertRefused("Cannot read", "absent.mtx", "--out", folder.resolve("new.mtx"));
    assertEquals("kept", Files.readString(old));
    assertTrue(Files.notExists(folder.resolve("new.mtx")));
  }

  @OnFastDevices
  void bcsstk16TakesSciPysIterations(Device device) {
    JsonObject json =
        weft("solve", matrix("bcsstk16"), "--device", device, "--json").assertCode(0).json();

    assertEquals(197, json.get("iterations").getAsDouble(), 0.05 * 197);
    assertTrue(json.get("residual").getAsDouble() <= 1e-8);
  }

  @OnFastDevices
  void nos7StagnatesWithCg(Device device) {
    JsonObject json =
        weft("solve", matrix("nos7"), "--method", "cg", "--device", device, "--json")
            .assertCode(1)
            .json();

    assertEquals("stagnated", json.get("status").getAsString());
    assertTrue(json.get("residual").getAsDouble() > 1e-8);
  }

  @OnEveryDevice
  void turnsToADirectMethodAndSaysSo(Device device) throws IOException {
    Path x = folder.resolve("x.mtx");
    // Its diagonal suggests cg, whose first direction has no curvature.
    Path a = file("a.mtx", ARRAY + "2 2\n1\n1.25\n1.25\n1\n");
    Path b = file("b.mtx", ARRAY + "2 1\n2\n-1\n");

    Result result = weft("solve", a, "--rhs", b, "--device", device, "--out", x, "--json");

    assertEquals(
        List.of("cg breakdown", "cholesky not_definite", "ldlt converged"),
        attempts(result.assertCode(0).json()));
    assertEquals("ldlt", result.json().get("method").getAsString());
    assertEquals("", result.err());
    assertArrayEquals(new double[] {-52 / 9.0, 56 / 9.0}, MatrixMarket.readVector(x), 1e-12);
    String text = weft("solve", a, "--rhs", b, "--device", device).assertCode(0).out();
    assertTrue(text.contains("also tried  cg, preconditioner jacobi: breakdown"), text);
    for (String named : List.of("--method=cg", "--precond=jacobi", "--max-iterations=50"))
      weft("solve", a, "--rhs", b, "--device", device, named).assertCode(1);
  }

  @OnEveryDevice
  void takesEachDirectMethod(Device device) throws IOException {
    Path x = folder.resolve("x.mtx");
    for (String method : List.of("cholesky", "ldlt", "lu")) {
      Result result =
          weft(
              "solve", "poisson3d:5", "--method", method, "--device", device, "--out", x, "--json");

      assertEquals(method, result.assertCode(0).json().get("method").getAsString());
      for (double value : MatrixMarket.readVector(x)) assertEquals(1, value, 1e-12);
    }
  }

  @Test
  void saysWhyASymmetricMethodDoesNotSuit() throws IOException {
    Path x = folder.resolve("x.mtx");
    Path indefinite = file("a.mtx", COORDINATE + "3 3 3\n1 1 1\n2 2 -1\n3 3 1\n");

    Result result = weft("solve", indefinite, "--method", "cholesky", "--out", x, "--json");

    assertEquals("not_definite", result.assertCode(1).json().get("status").getAsString());
    assertTrue(result.err().contains("column 2"), result.err());
    assertTrue(Files.notExists(x));
    Path unsymmetric = file("b.mtx", ARRAY + "2 2\n4\n2\n1\n3\n");
    assertRefused("symmetric", unsymmetric, "--method", "cholesky");
    assertRefused("symmetric", unsymmetric, "--method", "ldlt");
  }

  @Test
  void keepsTheIterateIfTheMatrixIsSingular() throws IOException {
    Path x = folder.resolve("x.mtx");
    Path a = file("a.mtx", COORDINATE + "2 2 2\n1 1 1\n1 2 2\n");
    Path b = file("b.mtx", ARRAY + "2 1\n3\n4\n");

    Result result = weft("solve", a, "--rhs", b, "--out", x, "--json").assertCode(1);

    assertEquals("gmres", result.json().get("method").getAsString());
    assertEquals("lu singular", attempts(result.json()).getLast());
    assertTrue(result.err().contains("lu: The matrix is singular"), result.err());
    assertEquals(2, MatrixMarket.readVector(x).length);
  }

  @Test
  void refinesAComplexSolutionBeyondPlainResiduals() throws IOException {
    // The terms of A x are 1e10 times b.
    String elements = "10000000001 3e9\n-1e10 -3e9\n-1e10 -3e9\n1e10 3000000001\n";
    Path a = file("a.mtx", ARRAY.replace("real", "complex") + "2 2\n" + elements);
    Path x = folder.resolve("x.mtx");

    weft("solve", a, "--method", "lu", "--tol", 1e-12, "--out", x).assertCode(0);

    assertArrayEquals(new double[] {1, 1}, MatrixMarket.read(x).values(), 1e-12);
    assertArrayEquals(new double[] {0, 0}, MatrixMarket.read(x).imaginaryValues(), 1e-12);
  }

  @OnFastDevices
  void solvesEveryPublicMatrixThatIsNotSingular(Device device) throws IOException {
    Path x = folder.resolve("x.mtx");
    int solved = 0;
    try (Stream<Path> files = Files.walk(data().toRealPath())) {
      for (Path file : files.filter(f -> f.toString().endsWith(".mtx.gz")).toList()) {
        if (SINGULAR.matcher(file.toString()).find()) continue;
        HostMatrix a = MatrixMarket.read(file);
        if (a.rows() != a.columns()) continue;
        JsonObject json =
            weft("solve", file, "--device", device, "--out", x, "--json").assertCode(0).json();
        System.out.println(
            "SOLVED " + file.getFileName() + json + residual(a, MatrixMarket.read(x)));
        assertTrue(residual(a, MatrixMarket.read(x)) <= 1.001e-8, file + ": " + json);
        solved++;
      }
    }
    assertTrue(solved >= 30, solved + " matrices");
  }

  /** ‖A (1 - x)‖ / ‖A 1‖, in which nothing cancels if x is near 1. */
  private static double residual(HostMatrix a, HostMatrix x) {
    int[] starts = a.rowStarts();
    int[] columns = a.columnIndices();
    double residual = 0;
    double size = 0;
    for (int row = 0; row < a.rows(); row++) {
      Complex128 missing = new Complex128(0, 0);
      Complex128 b = missing;
      for (int column : Arrays.copyOfRange(columns, starts[row], starts[row + 1])) {
        var entry = new Complex128(a.get(row, column), a.getImaginary(row, column));
        var error = new Complex128(1 - x.get(column, 0), -x.getImaginary(column, 0));
        missing = missing.add(entry.multiply(error));
        b = b.add(entry);
      }
      residual = Math.hypot(residual, missing.abs());
      size = Math.hypot(size, b.abs());
    }
    return residual / size;
  }

  private static List<String> attempts(JsonObject json) {
    return json.getAsJsonArray("attempts").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .map(tried -> tried.get("method").getAsString() + " " + tried.get("status").getAsString())
        .toList();
  }

  private static void assertRefused(String cause, Object... arguments) {
    List<Object> line = new ArrayList<>(List.of("solve", "--json"));
    line.addAll(List.of(arguments));
    Result result = weft(line.toArray());
    result.assertBadInput(cause);
    assertTrue(result.json().get("error").getAsString().contains(cause));
  }

  private static Path matrix(String name) {
    return data().resolve("matrices/" + name + ".mtx.gz");
  }

  private static Path data() {
    Path data = Path.of(System.getenv().getOrDefault("WEFT_DATA", "../shared/data"));
    assumeTrue(Tools.has(Files.isDirectory(data), data.toString()), "No data. Set WEFT_DATA");
    return data;
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
