package dev.weft.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.bench.Measurement;
import dev.weft.bench.Peer;
import dev.weft.bench.Report;
import dev.weft.bench.Row;
import dev.weft.bench.Target;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BenchTest {
  private static final Measurement WEFT = new Measurement("small", 30, 7);

  @Test
  void theRatioIsToTheFastestPeer() {
    List<Peer> peers = List.of(new Peer("w", "slow", 60), new Peer("w", "fast", 20));
    Report report = report(new Row("w", WEFT, peers, new Target.Ratio(1.05), Optional.of(15.0)));

    assertEquals("w small 7 30.00 fast 20.00 15.00 1.500 1.05 no", lastLine(report));
    assertEquals(1.5, firstWorkload(report).get("ratio").getAsDouble());
    assertEquals(2, firstWorkload(report).getAsJsonArray("peers").size());
    assertEquals(
        "workload\tpeer\tweft_us\tpeer_us\nw\tfast\t30.00\t20.00", BenchFormats.tsv(report));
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

  private static Report report(Row row) {
    return new Report(List.of(row), List.of(), List.of());
  }

  private static String lastLine(Report report) {
    String table = BenchFormats.table(Device.of("cpu"), report);
    return table.lines().toList().getLast().replaceAll(" +", " ");
  }

  private static JsonObject firstWorkload(Report report) {
    JsonObject json = BenchFormats.json(Device.of("cpu"), report);
    return json.getAsJsonArray("workloads").get(0).getAsJsonObject();
  }
}
