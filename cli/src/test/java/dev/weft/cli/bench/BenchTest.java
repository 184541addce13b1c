package dev.weft.cli.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.bench.Report;
import dev.weft.bench.Row;
import dev.weft.bench.breadth.Outcome;
import dev.weft.bench.peers.Peer;
import dev.weft.bench.timing.Measurement;
import dev.weft.bench.timing.Target;
import dev.weft.cli.Result;
import dev.weft.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchTest {
  private static final Measurement WEFT = new Measurement("small", 30, 7);

  @Test
  void theRatioIsToTheFastestPeer() {
    List<Peer> peers = List.of(new Peer("w", "slow", 60), new Peer("w", "fast", 20));
    Report report = report(new Row("w", WEFT, peers, new Target.Ratio(1.05), Optional.of(15.0)));

    assertEquals("w small 7 30.00 fast 20.00 15.00 1.500 1.05 no", lastLine(report));
    assertEquals(1.5, firstWorkload(report).get("ratio").getAsDouble());
    assertEquals(2, firstWorkload(report).getAsJsonArray("peers").size());
    assertEquals("w\tfast\t30.00\t20.00", BenchFormats.tsv(report.rows().getFirst()));
  }

  @Test
  void withoutPeersThereIsNoRatioAndNoVerdict() {
    Report report = report(new Row("w", WEFT, List.of(), new Target.Ratio(1.05), Optional.empty()));

    assertEquals("w small 7 30.00 - - - - 1.05 -", lastLine(report));
    assertTrue(firstWorkload(report).get("ratio").isJsonNull());
    assertTrue(firstWorkload(report).get("met").isJsonNull());
  }

  @Test
  void aTargetInTimeNeedsNoPeer() {
    Report report = report(new Row("w", WEFT, List.of(), new Target.Time(1e6), Optional.empty()));
    assertEquals("w small 7 30.00 - - - - 1.00 s yes", lastLine(report));
  }

  @Test
  void aPlotHasARowForEachPeerOrElseForEachTime(@TempDir Path folder) throws IOException {
    Tools.assumeFonts();
    Row alone = new Row("v", WEFT, List.of(), new Target.Time(1), Optional.empty());
    List<Row> rows = new ArrayList<>(List.of(alone));
    for (String peer : List.of("C", "Java"))
      rows.add(
          new Row(
              "w", WEFT, List.of(new Peer("w", peer, 20)), new Target.Rivals(), Optional.empty()));
    Path file = folder.resolve("bench.png");
    assertEquals(height(rows.subList(1, 3), file), height(rows, file));
    assertEquals(height(rows.subList(1, 2), file), height(List.of(alone), file));
    assertTrue(height(rows, file) > height(List.of(alone), file));
    Result.weft("bench", "launch", "--plot", "x.svg").assertBadInput("--plot", "x.svg");
  }

  @Test
  void breadthListsTheWorstFirstAndLeavesWrongResultsOutOfTheMean() {
    List<Outcome> outcomes =
        List.of(
            outcome("fast", 240, false), outcome("slow", 15, false), outcome("wrong", 30, true));
    assertEquals(
        List.of(
            "case\tratio\tweft_us\tpeer_us\tpeer\tGB/s\tfirst_ms\tresult\tinputs",
            "slow\t2.000\t30.00\t15.00\ttorch\t3\t7\tagrees\tsmall",
            "wrong\t1.000\t30.00\t30.00\ttorch\t3\t7\tDIFFERS\tsmall",
            "fast\t0.125\t30.00\t240.00\ttorch\t3\t7\tagrees\tsmall"),
        BreadthFormats.lines(outcomes, true));
    assertEquals(
        "The geometric mean of 2 ratios is 0.500, and 1 are above 1.1. Other cases: 1",
        BreadthFormats.summary(outcomes));
    Result.weft("bench", "--breadth", "nonesuch").assertBadInput("nonesuch");
    Result.weft("bench", "--seed", "2").assertBadInput("--breadth");
  }

  private static Outcome outcome(String name, double peerMicros, boolean differs) {
    return new Outcome(name, WEFT, 90_000, List.of(new Peer(name, "torch", peerMicros)), differs);
  }

  private static int height(List<Row> rows, Path file) throws IOException {
    BenchPlot.of("", rows).write(file);
    return ImageIO.read(file.toFile()).getHeight();
  }

  private static Report report(Row row) {
    return new Report(List.of(row), List.of(), List.of());
  }

  private static String lastLine(Report report) {
    return BenchFormats.line(report.rows().getLast()).replaceAll(" +", " ");
  }

  private static JsonObject firstWorkload(Report report) {
    JsonObject json = BenchFormats.json(Device.of("cpu"), report);
    return json.getAsJsonArray("workloads").get(0).getAsJsonObject();
  }
}
