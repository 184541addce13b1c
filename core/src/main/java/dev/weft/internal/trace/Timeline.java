package dev.weft.internal.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Named spans of time on tracks, as a table of totals and in the Trace Event Format. */
public final class Timeline {
  /** Later spans count in the totals alone. */
  private static final int MAX_SPANS = 500_000;

  private record Span(int track, String name, long start, long nanos) {}

  private record Line(String place, String name) {}

  private final long origin = System.nanoTime();
  private final Map<String, Integer> tracks = new LinkedHashMap<>();
  private final List<Span> spans = new ArrayList<>();
  private final Map<Line, LongSummaryStatistics> totals = new HashMap<>();

  /**
   * Adds a span, whose start is on the scale of {@link System#nanoTime}.
   *
   * @param place a device or the host, by which the totals are told apart
   */
  public synchronized void add(String place, String track, String name, long start, long nanos) {
    totals.computeIfAbsent(new Line(place, name), _ -> new LongSummaryStatistics()).accept(nanos);
    if (spans.size() == MAX_SPANS) return;
    tracks.putIfAbsent(place + ": " + track, tracks.size() + 1);
    spans.add(new Span(tracks.getOrDefault(place + ": " + track, 0), name, start - origin, nanos));
  }

  /** The totals, longest first. */
  public synchronized String table() {
    StringBuilder table = new StringBuilder();
    table.append(
        format("%12s %9s %12s  %-10s %s%n", "total ms", "calls", "mean us", "where", "what"));
    totals.entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> -entry.getValue().getSum()))
        .forEach(
            entry ->
                table.append(
                    format(
                        "%12.3f %9d %12.1f  %-10s %s%n",
                        (double) entry.getValue().getSum() / 1e6,
                        entry.getValue().getCount(),
                        entry.getValue().getAverage() / 1e3,
                        entry.getKey().place,
                        entry.getKey().name)));
    if (spans.size() == MAX_SPANS)
      table.append(format("The trace has only the first %,d spans%n", MAX_SPANS));
    return table.toString();
  }

  public synchronized void writeTrace(OutputStream bytes) throws IOException {
    Writer out = new OutputStreamWriter(bytes, UTF_8);
    out.write("{\"traceEvents\":[\n");
    out.write("{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Weft\"}}");
    for (Map.Entry<String, Integer> track : tracks.entrySet())
      out.write(
          format(
              ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":%s}}",
              track.getValue(), quote(track.getKey())));
    for (Span span : spans)
      out.write(
          format(
              ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":%s,\"ts\":%.3f,\"dur\":%.3f}",
              span.track, quote(span.name), (double) span.start / 1e3, (double) span.nanos / 1e3));
    out.write("\n]}\n");
    out.flush();
  }

  private static String quote(String text) {
    StringBuilder json = new StringBuilder("\"");
    text.chars()
        .forEach(
            c ->
                json.append(
                    c < ' ' || c > '~' || c == '"' || c == '\\'
                        ? format("\\u%04x", c)
                        : Character.toString(c)));
    return json.append('"').toString();
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation is not the JDK's.
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
