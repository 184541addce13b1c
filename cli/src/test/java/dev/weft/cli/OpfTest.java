package dev.weft.cli;

import static dev.weft.cli.Result.weft;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.weft.cli.run.ExampleCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpfTest {
  /** The line has no losses, so the generator supplies just the 80 MW, at 20 each. */
  private static final String TWO_BUSES =
      """
      mpc.baseMVA = 100;
      mpc.bus = [1 3 0 0 0 0 1 1 0 230 1 1.1 0.9; 7 1 80 10 0 0 1 1 0 230 1 1.1 0.9];
      mpc.gen = [1 0 0 100 -100 1 100 1 200 0];
      mpc.gencost = [2 0 0 2 20 0];
      mpc.branch = [1 7 0 0.1 0 150 0 0 0 0 1 -30 30];
      """;

  @TempDir Path folder;

  @Test
  void printsTheOptimumAndWritesTheDispatch() throws IOException {
    Path csv = folder.resolve("out.csv");

    Result result = weft("opf", file(TWO_BUSES), "--out", csv, "--log", "--json");

    JsonObject json = result.assertCode(0).json();
    assertEquals("optimal", json.get("status").getAsString());
    assertEquals(1600, json.get("objective").getAsDouble(), 1e-4);
    assertEquals(0, json.get("violation").getAsDouble(), 1e-6);
    assertEquals(json.get("iterations").getAsInt() + 2, result.err().lines().count());
    List<String[]> rows =
        Files.readAllLines(csv).stream().map(line -> line.split(",", -1)).toList();
    assertEquals(
        List.of("element", "bus", "bus", "generator"), rows.stream().map(row -> row[0]).toList());
    assertEquals("7", rows.get(2)[1]);
    assertEquals(20, Double.parseDouble(rows.get(2)[5]), 1e-5);
    assertEquals(80, Double.parseDouble(rows.get(3)[6]), 1e-5);
  }

  @Test
  void failsWithTheStatus() throws IOException {
    Result overloaded = weft("opf", file(TWO_BUSES.replace(" 150 ", " 50 "))).assertCode(1);
    assertTrue(overloaded.out().contains("status      infeasible"), overloaded.out());
    Result cut = weft("opf", file(TWO_BUSES), "--max-iterations", 1, "--json").assertCode(1);
    assertEquals("iteration_limit", cut.json().get("status").getAsString());
  }

  @Test
  void namesWhatAnInfeasibleGridViolates() throws IOException {
    String file = file(TWO_BUSES.replace(" 150 ", " 50 ").replace("80 10", "80 0")).toString();
    String text = weft("opf", file).assertCode(1).out();
    assertTrue(text.contains("violated    bus 7 lacks "), text);
    assertTrue(text.contains("branch 1 from bus 1 to 7 is "), text);

    JsonObject json = weft("opf", file, "--json").assertCode(1).json();
    JsonArray violations = json.getAsJsonArray("violations");
    assertEquals(json.get("violation_count").getAsInt(), violations.size());
    double excess = 0;
    for (JsonElement element : violations) {
      JsonObject violation = element.getAsJsonObject();
      String name = violation.get("kind").getAsString() + violation.get("buses");
      if (List.of("active_balance[7]", "rating[1,7]").contains(name))
        excess += violation.get("amount").getAsDouble();
    }
    // Of the 80 MW, all but the rated 50 are missing or overload the line.
    assertEquals(30, excess, 0.5);
  }

  @Test
  void writesBothEndsOfADcLine() throws IOException {
    Path csv = folder.resolve("out.csv");
    String line = "mpc.dcline = [1 7 1 0 0 0 0 1 1 30 30 0 0 4 4 1 0.1];";
    weft("opf", file(TWO_BUSES + line), "--out", csv).assertCode(0);
    List<String[]> ends =
        Files.readAllLines(csv).stream().skip(4).map(row -> row.split(",", -1)).toList();
    assertEquals(
        List.of("dcline 1 1", "dcline 1 7"),
        ends.stream().map(row -> row[0] + " " + row[1] + " " + row[2]).toList());
    assertEquals(-30, Double.parseDouble(ends.get(0)[6]), 1e-5);
    assertEquals(26, Double.parseDouble(ends.get(1)[6]), 1e-5);
    assertEquals(4, Double.parseDouble(ends.get(1)[7]), 1e-5);
  }

  @Test
  void showsNoProgressWithJsonEvenOnATerminal() throws Exception {
    String file = file(TWO_BUSES).toString();
    ProcessBuilder command =
        Result.java("-Dweft.terminal=true", Main.class.getName(), "opf", file, "--json");
    assertEquals("", Result.of(command, "").assertCode(0).err());
  }

  @Test
  void refusesBadInput() throws IOException {
    weft("opf", folder.resolve("none.m")).assertBadInput("none.m", "No such file");
    weft("opf", file(TWO_BUSES.replace("[1 7", "[1 8"))).assertBadInput("case.m:5", "bus 8");
    weft("opf", Files.write(folder.resolve("cut.m"), new byte[] {0x1F, (byte) 0x8B}))
        .assertBadInput("gzip data is truncated");
    weft("opf", file(TWO_BUSES), "--out", folder.resolve("no/out.csv")).assertBadInput("write");
  }

  @Test
  void theExampleReachesItsOptima() {
    for (String name : List.of("ex1", "ex2", "ex4")) weft("example", "nlp", name, 50).assertCode(0);
  }

  @Test
  void theInfeasibleExampleExitsWithOne() throws Exception {
    ProcessBuilder command =
        Result.java(ExampleCommand.examples().get("nlp").toString(), "ex3", "--json");
    assertEquals(
        "infeasible", Result.of(command, "").assertCode(1).json().get("status").getAsString());
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("case.m"), text);
  }
}
