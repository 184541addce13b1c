package dev.weft.bench.breadth;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.bench.breadth.Sample.Match;
import dev.weft.bench.peers.Peer;
import dev.weft.tensor.ScalarType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BreadthTest {
  private static final Device CPU = Device.of("cpu");
  private static final long TINY = 1L << 30;

  /** The public classes without a case, by reason. Enums and options need none. */
  private static final Map<String, String> REASONS =
      Map.of(
          "holds a result, or describes a call",
          """
          Assembly BlockShape DirectSolver EdgeList Eigen GradientRule Indexed Inertia Keyed Keypoints
          LinearOperator Lu LuResult MatrixMarketException Neighbourhood Partition PlaneTransform
          SolveProgress SolveResult Svd Winners""",
          "reads or writes files",
          "BarPlot ImageFiles MatrixMarket NodeDataset NumpyFiles Plot Safetensors SparseFiles",
          "is called inside kernels",
          "GroupSort",
          "has no peer in PyTorch, CuPy or JAX",
          "Features Homography Reordering Sampler SparseCholesky SparseLdlt");

  @Test
  void everyPublicClassHasACaseOrAReason() throws IOException {
    String api = read(Path.of("api"), ".txt");
    Set<String> left =
        new TreeSet<>(
            found(
                api,
                "(?m)^dev\\.weft\\.(?:tensor|image|gnn|sparse|parallel)[.a-z]*(\\w+)\\R(?!.*Enum<)"));
    left.removeIf(name -> name.endsWith("Options"));
    left.removeAll(
        found(
            read(Path.of("bench/src/main/java/dev/weft/bench/breadth"), ".java"),
            "import dev\\.weft\\.[.a-z]+(\\w+);"));
    assertEquals(new TreeSet<>(found(String.join(" ", REASONS.values()), "(\\w+)")), left);
  }

  @Test
  void thePeersHaveTheSameLines() throws IOException {
    assertEquals(
        found(Files.readString(Path.of("bench/peers/breadth_cases.py")), "(?m)^case\\(\"([^\"]+)"),
        Table.draw(1, TINY).stream()
            .map(each -> each.name().split("[/#]", -1)[0])
            .collect(toSet()));
  }

  @Test
  void aSeedFixesInputsOfModestSize() {
    assertEquals(requests(1), requests(1));
    assertNotEquals(requests(1), requests(2));
    for (int seed = 0; seed < 100; seed++) {
      for (Case each : Table.draw(seed, 1)) {
        for (Operand operand : each.operands()) {
          long size = operand.shape().stream().reduce(1L, Math::multiplyExact);
          assertTrue(size > 0 && (operand.isSparse() || size <= 1 << 26), each::request);
        }
      }
    }
  }

  /** WEFT_BREADTH_CASES=1000 runs them all. */
  @Test
  void casesRunAtATinySize() {
    List<Case> cases = new ArrayList<>(Table.draw(1, TINY));
    Collections.shuffle(cases, new Random(1));
    int count = Integer.parseInt(System.getenv().getOrDefault("WEFT_BREADTH_CASES", "16"));
    for (Case each : cases.subList(0, Math.min(count, cases.size()))) {
      Sample sample = Timing.first(each, CPU).sample();
      assertTrue(
          sample.size() > 0 && sample.values().stream().allMatch(Double::isFinite), each::request);
    }
  }

  @Test
  void onlyPeersThatAgreeCountAndAThrowCostsOneCase(@TempDir Path folder) throws IOException {
    Case right = ones("right", in -> in.x());
    Case wrong = ones("wrong", in -> in.x().multiply(1.01));
    Case broken = ones("broken", in -> in.y());
    String ones = "8" + " 1.0".repeat(256);
    Path kept = folder.resolve("peers.tsv");
    Files.write(
        kept,
        List.of(
            right.request() + "\ttorch\t5.0\t" + ones,
            right.request() + "\tjax\t1.0\t" + ones.replace("1.0", "NaN"),
            right.request() + "\tcupy\tfailed\tTypeError()",
            wrong.request() + "\ttorch\t5.0\t" + ones,
            broken.request() + "\ttorch\t5.0\t" + ones));
    Breadth.Result result =
        new Breadth(CPU, List.of(broken, right, wrong)).run(folder, kept, _ -> {});

    assertEquals(List.of(false, true), result.outcomes().stream().map(Outcome::differs).toList());
    assertEquals(List.of(new Peer("right", "torch", 5)), result.outcomes().getFirst().peers());
    assertEquals(1, result.failures().size());
    assertTrue(result.failures().getFirst().startsWith("broken"));
    assertEquals(
        List.of(
            "The peers' times of 3 cases come from " + kept + ", not this run",
            "The peer cupy failed on right: TypeError()",
            "The peer jax alone has another result on right"),
        result.notes().subList(0, 3));
  }

  @Test
  void looserMatchesStillTellResultsApart() {
    Sample ones = Sample.parse("8" + " 1".repeat(256));
    Sample signs = Sample.parse("8" + " 1 -1".repeat(128));
    assertTrue(ones.agrees(signs, Match.MAGNITUDES, 0));
    assertFalse(ones.agrees(signs, Match.MOMENTS, 0));
    assertTrue(signs.agrees(Sample.parse("8" + " -1 1".repeat(128)), Match.MOMENTS, 0));
    assertFalse(ones.agrees(new Sample(9, ones.values()), Match.MAGNITUDES, 0));
  }

  private static Case ones(String name, Table.Call call) {
    List<Operand> operands = List.of(Operand.of(ScalarType.F32, 8).between(1, 1));
    return new Case(name, operands, 0, 3, Match.VALUES, in -> () -> call.apply(in));
  }

  private static List<String> requests(long seed) {
    return Table.draw(seed, 1).stream().map(Case::request).toList();
  }

  private static Set<String> found(String text, String pattern) {
    return Pattern.compile(pattern).matcher(text).results().map(m -> m.group(1)).collect(toSet());
  }

  private static String read(Path folder, String suffix) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(suffix)).toList())
        text.append(Files.readString(file));
    }
    return text.toString();
  }
}
