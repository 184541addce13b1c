package dev.weft.cli.bench;

import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.bench.Report;
import dev.weft.bench.Row;
import dev.weft.bench.peers.Peer;
import dev.weft.bench.timing.Target;
import dev.weft.cli.console.Json;
import java.util.List;
import java.util.Locale;

/** The forms in which a report of benchmarks is printed. */
final class BenchFormats {
  private static final String COLUMNS = "%-16s %-24s %9s %12s  %-20s %12s %9s %6s %7s  %s";
  private static final String NONE = "-";

  private BenchFormats() {}

  static final String TSV_HEADER = "workload\tpeer\tweft_us\tpeer_us";

  static String header(Device device) {
    String columns =
        COLUMNS.formatted(
            "workload",
            "size",
            "set-up ms",
            "Weft us",
            "fastest peer",
            "peer us",
            "limit us",
            "ratio",
            "target",
            "met");
    return device.name() + ": " + device.model() + "\n" + columns;
  }

  /** A row without a peer has two empty fields. */
  static String tsv(Row row) {
    return String.join(
        "\t",
        row.workload(),
        row.fastestPeer().map(Peer::name).orElse(""),
        decimal(row.weft().micros()),
        row.fastestPeer().map(peer -> decimal(peer.micros())).orElse(""));
  }

  static JsonObject json(Device device, Report report) {
    return Json.object(
        "device", device.name(),
        "model", device.model(),
        "workloads", report.rows().stream().map(BenchFormats::object).toList(),
        "failures", report.failures(),
        "notes", report.notes());
  }

  static String line(Row row) {
    String target =
        switch (row.target()) {
          case Target.Ratio(double limit) -> decimal(limit);
          case Target.Rivals _ -> NONE;
          case Target.Time(double micros) -> decimal(micros / 1e6) + " s";
        };
    return COLUMNS.formatted(
        row.workload(),
        row.weft().size(),
        Math.round(row.weft().setupMillis()),
        decimal(row.weft().micros()),
        row.fastestPeer().map(Peer::name).orElse(NONE),
        row.fastestPeer().map(peer -> decimal(peer.micros())).orElse(NONE),
        row.limitMicros().map(BenchFormats::decimal).orElse(NONE),
        row.ratio().map(ratio -> String.format(Locale.ROOT, "%.3f", ratio)).orElse(NONE),
        target,
        row.met().map(met -> met ? "yes" : "no").orElse(NONE));
  }

  private static JsonObject object(Row row) {
    JsonObject target =
        switch (row.target()) {
          case Target.Ratio(double limit) -> Json.object("ratio", limit);
          case Target.Rivals _ -> Json.object();
          case Target.Time(double micros) -> Json.object("us", micros);
        };
    return Json.object(
        "workload", row.workload(),
        "size", row.weft().size(),
        "setup_ms", row.weft().setupMillis(),
        "weft_us", row.weft().micros(),
        "peers", objects(row.peers()),
        "limit_us", row.limitMicros(),
        "ratio", row.ratio(),
        "target", target,
        "met", row.met());
  }

  static List<JsonObject> objects(List<Peer> peers) {
    return peers.stream().map(p -> Json.object("name", p.name(), "us", p.micros())).toList();
  }

  static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
