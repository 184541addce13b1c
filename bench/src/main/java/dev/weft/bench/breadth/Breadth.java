package dev.weft.bench.breadth;

import dev.weft.Device;
import dev.weft.bench.breadth.PeerTimes.Answer;
import dev.weft.bench.peers.Peer;
import dev.weft.bench.timing.Measurement;
import dev.weft.bench.timing.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of the table. Nothing else runs while a call is timed. */
public final class Breadth {
  private static final int CPU_SHRINK = 64;

  /** Each has a case's inputs in memory. */
  private static final int MOST_THREADS = 16;

  private static final int ALONE_EVERY = 8;

  /**
   * What a run found.
   *
   * @param failures the cases that threw, and so have no outcome
   * @param notes the peers' versions, and why any are left out
   */
  public record Result(List<Outcome> outcomes, List<String> failures, List<String> notes) {}

  private final Device device;
  private final List<Case> cases;
  private final Map<String, String> failures = new ConcurrentHashMap<>();
  private final Map<String, Timing.First> firsts = new ConcurrentHashMap<>();
  private final List<String> notes = new ArrayList<>();

  Breadth(Device device, List<Case> cases) {
    this.device = device;
    this.cases = cases;
  }

  /**
   * The cases of a seed whose names contain any of the filters, or all if there is none.
   *
   * @throws IllegalArgumentException if a filter matches no case
   */
  public static Breadth of(Device device, long seed, List<String> filters) {
    List<Case> all = Table.draw(seed, Workload.isGpu(device) ? 1 : CPU_SHRINK);
    for (String filter : filters) {
      if (all.stream().noneMatch(each -> each.name().contains(filter)))
        throw new IllegalArgumentException("No case has '" + filter + "' in its name");
    }
    if (filters.isEmpty()) return new Breadth(device, all);
    return new Breadth(
        device, all.stream().filter(c -> filters.stream().anyMatch(c.name()::contains)).toList());
  }

  /**
   * Times the peers, and then Weft.
   *
   * @param scripts the folder of breadth.py
   * @param kept a file for the peers' times. Those that it lacks are measured and added
   * @param progress is told each step as it starts
   */
  public Result run(Path scripts, @Nullable Path kept, Consumer<String> progress)
      throws IOException {
    PeerTimes peers = new PeerTimes(notes::add);
    if (kept != null && Files.exists(kept)) peers.read(kept, cases);
    progress.accept("Timing the peers");
    peers.complete(cases, device, List.of("python3", scripts.resolve("breadth.py").toString()));
    if (kept != null) peers.write(kept);

    progress.accept("Compiling " + cases.size() + " cases");
    long start = System.nanoTime();
    callSomeAlone();
    int threads = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors());
    try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
      for (Case each : cases) pool.execute(() -> callFirst(each));
    }
    device.trim();
    long compiled = System.nanoTime();
    // The JIT compiles the launching code in a first round, or the early cases would pay for it.
    if (Workload.isGpu(device)) {
      for (Case each : cases) attempt(each, () -> Timing.micros(each, device));
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (Case each : cases) {
      progress.accept("Timing " + each.name());
      Timing.First first = firsts.get(each.name());
      if (first != null) attempt(each, () -> outcomes.add(time(each, first, peers.of(each))));
    }
    notes.add(
        "Weft's first calls took %d s on %d threads, and its timing %d s"
            .formatted(seconds(compiled - start), threads, seconds(System.nanoTime() - compiled)));
    return new Result(outcomes, failures.values().stream().sorted().toList(), notes);
  }

  /** These first calls wait for no other, as in a user's program. */
  private void callSomeAlone() {
    for (int i = 0; i < cases.size(); i += ALONE_EVERY) callFirst(cases.get(i));
    double[] millis = firsts.values().stream().mapToDouble(Timing.First::millis).sorted().toArray();
    if (millis.length == 0) return;
    notes.add(
        "The first calls of %d cases, one at a time, took a median of %.0f ms and at most %.0f ms"
            .formatted(millis.length, millis[millis.length / 2], millis[millis.length - 1]));
  }

  private void callFirst(Case drawn) {
    if (!firsts.containsKey(drawn.name()))
      attempt(drawn, () -> firsts.put(drawn.name(), Timing.first(drawn, device)));
  }

  private Outcome time(Case drawn, Timing.First first, List<Answer> answers) {
    List<Peer> agreeing = new ArrayList<>();
    List<Peer> differing = new ArrayList<>();
    for (Answer answer : answers) {
      boolean agrees = first.sample().agrees(answer.sample(), drawn.match(), drawn.tolerance());
      (agrees ? agreeing : differing).add(answer.peer());
    }
    boolean differs = agreeing.isEmpty() && !differing.isEmpty();
    if (!differs) {
      for (Peer peer : differing)
        notes.add("The peer " + peer.name() + " alone has another result on " + drawn.name());
    }
    Measurement weft = new Measurement(drawn.size(), Timing.micros(drawn, device), first.millis());
    return new Outcome(drawn.name(), weft, first.bytes(), differs ? differing : agreeing, differs);
  }

  private void attempt(Case drawn, Runnable step) {
    if (failures.containsKey(drawn.name())) return;
    try {
      step.run();
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError | AssertionError e) {
      failures.put(drawn.name(), drawn.name() + " (" + drawn.size() + ") threw " + e);
    }
  }

  private static long seconds(long nanos) {
    return Math.round((double) nanos / 1e9);
  }
}
