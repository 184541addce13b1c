package dev.weft.cli.bench;

import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.bench.breadth.Breadth;
import dev.weft.bench.breadth.Outcome;
import dev.weft.bench.peers.Peer;
import dev.weft.cli.console.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The forms in which the breadth benchmark is printed. The worst ratios come first. */
final class BreadthFormats {
  private static final List<String> HEADER =
      List.of(
          "case", "ratio", "weft_us", "peer_us", "peer", "GB/s", "first_ms", "result", "inputs");
  private static final double SLOW = 1.1;

  private BreadthFormats() {}

  static List<String> lines(List<Outcome> outcomes, boolean tsv) {
    return Stream.concat(Stream.of(HEADER), worstFirst(outcomes).map(BreadthFormats::fields))
        .map(fields -> tsv ? String.join("\t", fields) : aligned(fields))
        .toList();
  }

  /** A case whose result differs has no part in it. */
  static String summary(List<Outcome> outcomes) {
    List<Double> ratios =
        outcomes.stream().filter(o -> !o.differs()).flatMap(o -> o.ratio().stream()).toList();
    if (ratios.isEmpty()) return "No case has a peer that agrees with it";
    return String.format(
        Locale.ROOT,
        "The geometric mean of %d ratios is %.3f, and %d are above %.1f. Other cases: %d",
        ratios.size(),
        Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size()),
        ratios.stream().filter(ratio -> ratio > SLOW).count(),
        SLOW,
        outcomes.size() - ratios.size());
  }

  static JsonObject json(Device device, long seed, Breadth.Result result) {
    return Json.object(
        "device", device.name(),
        "model", device.model(),
        "seed", seed,
        "cases", worstFirst(result.outcomes()).map(BreadthFormats::object).toList(),
        "failures", result.failures(),
        "notes", result.notes());
  }

  private static String aligned(List<String> fields) {
    return "%-26s %7s %10s %10s  %-13s %6s %8s  %-9s %s".formatted(fields.toArray());
  }

  private static Stream<Outcome> worstFirst(List<Outcome> outcomes) {
    return outcomes.stream().sorted(Comparator.comparingDouble(each -> -each.ratio().orElse(0.0)));
  }

  private static List<String> fields(Outcome each) {
    return List.of(
        each.name(),
        each.ratio().map(ratio -> String.format(Locale.ROOT, "%.3f", ratio)).orElse(""),
        BenchFormats.decimal(each.weft().micros()),
        each.fastestPeer().map(peer -> BenchFormats.decimal(peer.micros())).orElse(""),
        each.fastestPeer().map(Peer::name).orElse(""),
        String.valueOf(Math.round(each.gigabytesPerSecond())),
        String.valueOf(Math.round(each.weft().setupMillis())),
        verdict(each),
        each.weft().size());
  }

  private static JsonObject object(Outcome each) {
    return Json.object(
        "case", each.name(),
        "inputs", each.weft().size(),
        "first_ms", each.weft().setupMillis(),
        "weft_us", each.weft().micros(),
        "bytes", each.bytes(),
        "peers", BenchFormats.objects(each.peers()),
        "ratio", each.ratio(),
        "result", verdict(each));
  }

  private static String verdict(Outcome each) {
    if (each.peers().isEmpty()) return "unchecked";
    return each.differs() ? "DIFFERS" : "agrees";
  }
}
