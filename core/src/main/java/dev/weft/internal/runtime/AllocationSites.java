package dev.weft.internal.runtime;

import dev.weft.internal.process.Settings;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Where in a program the memory that is in use was allocated. */
public final class AllocationSites {
  private static final int REPORTED = 5;
  private static final ScopedValue<Boolean> UNTRACKED = ScopedValue.newInstance();

  private final boolean tracks =
      Settings.get("track_memory").isPresent() || Profile.CURRENT != null;
  private final Map<Allocation, StackTraceElement> live = new ConcurrentHashMap<>();

  /** The bytes that the collector has freed. */
  private final Map<StackTraceElement, Long> dropped = new HashMap<>();

  /** Makes what a library keeps for later calls, which is no leak of the program's. */
  public static <T> T untracked(Supplier<T> make) {
    return ScopedValue.where(UNTRACKED, true).call(make::get);
  }

  void add(Allocation allocation) {
    if (tracks && !UNTRACKED.isBound()) live.put(allocation, CallSite.current());
  }

  void remove(Allocation allocation) {
    if (!tracks) return;
    synchronized (this) {
      StackTraceElement site = live.remove(allocation);
      if (site != null && allocation.dropped) dropped.merge(site, allocation.bytes, Long::sum);
    }
  }

  /** The most first. */
  public Map<StackTraceElement, Long> bytes() {
    return liveAddedTo(Map.of());
  }

  private Map<StackTraceElement, Long> liveAddedTo(Map<StackTraceElement, Long> others) {
    Map<StackTraceElement, Long> sums = new HashMap<>(others);
    live.forEach((allocation, site) -> sums.merge(site, allocation.bytes, Long::sum));
    Map<StackTraceElement, Long> sorted = new LinkedHashMap<>();
    sums.entrySet().stream()
        .sorted(Collections.reverseOrder(Map.Entry.comparingByValue()))
        .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
    return Collections.unmodifiableMap(sorted);
  }

  String reportOpen(String device) {
    return report(bytes(), "are open on " + device);
  }

  /** What is open and what the collector has freed, so that its timing makes no difference. */
  synchronized String reportNeverClosed(String device) {
    return report(liveAddedTo(dropped), "were never closed on " + device);
  }

  /** A line for each of the largest. */
  private static String report(Map<StackTraceElement, Long> bytes, String state) {
    return bytes.entrySet().stream()
        .limit(REPORTED)
        .map(
            entry ->
                String.format(
                    Locale.ROOT, "%,d bytes %s from %s%n", entry.getValue(), state, entry.getKey()))
        .collect(Collectors.joining());
  }
}
