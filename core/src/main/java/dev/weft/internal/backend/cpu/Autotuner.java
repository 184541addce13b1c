package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.lanes.Refusal;
import java.lang.foreign.Arena;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between a kernel's scalar and vector code, by timing both on neighbouring slices of real
 * launches. The Vector API is very slow until HotSpot has compiled it, and HotSpot compiles only
 * what runs. So these trials are also its warm-up, and take a fixed share of the kernel's time.
 */
final class Autotuner implements RangeCode {
  /** Items for a trial with the widest vectors. */
  static final int MIN_ITEMS = 32;

  /** See {@link #hastenCompilation}. */
  private static final long NANOS_PER_IDLE_CALL = 8_000;

  /** More would have the code compiled before HotSpot has seen it work. */
  private static final int MAX_EARLY_IDLE_CALLS = 500;

  private static final int MAX_IDLE_CALLS = 5000;

  private static final long TRIAL_NANOS = 100_000;

  /** Wins in a row that take the lead from the other code, at most. */
  private static final int MARGIN = 6;

  private static final long NEVER = Long.MIN_VALUE / 2;

  private final Supplier<RangeCode> scalar;
  private final Supplier<RangeCode> lanes;
  private final Consumer<String> explanations;

  /**
   * The time that the kernel has run, less what trials have used. One is due when it is positive.
   */
  private final AtomicLong credit = new AtomicLong();

  /** Null until both codes are ready. */
  private volatile @Nullable RangeCode vector;

  private volatile boolean vectorLeads;

  /** Held during a trial, and guards the fields below. */
  private final AtomicBoolean tuning = new AtomicBoolean();

  private long slice;
  private TrialSpacing spacing = new TrialSpacing(1);
  private long trials;

  /** Vector code's wins less its losses, within the margin. */
  private int score;

  /**
   * Starts with one code. The supplier of the vector code may refuse, if that is not the one.
   *
   * @param delayNanos how long the kernel runs before the other code is written
   */
  Autotuner(
      Supplier<RangeCode> scalar,
      Supplier<RangeCode> lanes,
      boolean vectorLeads,
      long delayNanos,
      Consumer<String> explanations) {
    this.scalar = scalar;
    this.lanes = lanes;
    this.vectorLeads = vectorLeads;
    this.explanations = explanations;
    score = vectorLeads ? MARGIN : -MARGIN;
    credit.set(-delayNanos);
  }

  @Override
  public int lanes() {
    return vectorLeads || vector != null ? MIN_ITEMS : 1;
  }

  @Override
  public Runner start(Launch launch, Arena arena) {
    Ranges ranges = new Ranges(launch, arena);
    return (start, end) -> run(ranges, start, end);
  }

  private void run(Ranges ranges, long start, long end) {
    if (credit.get() > 0 && tuning.compareAndSet(false, true)) {
      try {
        start = tune(ranges, start, end);
      } finally {
        tuning.set(false);
      }
    }
    credit.addAndGet(time(ranges, (vectorLeads ? lanes : scalar).get(), start, end));
  }

  /** Gives the first item that it has not run. */
  private long tune(Ranges ranges, long start, long end) {
    RangeCode code = vector;
    if (code == null) {
      if (credit.getAndSet(NEVER) > 0)
        Thread.ofPlatform().daemon().name("weft-simd").start(this::build);
      return start;
    }
    while (credit.get() > 0) {
      long items = Math.min(slice, (end - start) / 2) & -code.lanes();
      if (items == 0) break;
      trial(ranges, code, start, items);
      start += 2 * items;
    }
    return start;
  }

  private void trial(Ranges ranges, RangeCode code, long start, long items) {
    // They take turns to go first, since the second finds its data prefetched.
    boolean vectorFirst = trials++ % 2 == 0;
    long first = time(ranges, vectorFirst ? code : scalar.get(), start, start + items);
    long second = time(ranges, vectorFirst ? scalar.get() : code, start + items, start + 2 * items);
    long slower = Math.max(first, second);
    if (slower < TRIAL_NANOS) slice = 2 * items;
    else if (slower > 4 * TRIAL_NANOS) slice = Math.max(code.lanes(), items / 2);

    score = Math.clamp(score + ((first < second) == vectorFirst ? 1 : -1), -MARGIN, MARGIN);
    if (Math.abs(score) == MARGIN && vectorLeads != (score > 0)) {
      vectorLeads = score > 0;
      explanations.accept(
          vectorLeads ? "now runs in lanes" : "is back in scalar code, which was faster");
    }
    credit.set(Math.min(credit.get(), TRIAL_NANOS * TrialSpacing.LATE_SPACING));
    credit.addAndGet(-spacing.gapAfter(slower, verdict()));
    if (score < 0) hastenCompilation(ranges, code, vectorFirst ? first : second);
  }

  private TrialSpacing.Verdict verdict() {
    if (Math.abs(score) < MARGIN) return TrialSpacing.Verdict.OPEN;
    return score > 0 ? TrialSpacing.Verdict.VECTOR : TrialSpacing.Verdict.SCALAR;
  }

  /**
   * HotSpot compiles a method after thousands of calls or rounds, but has learnt enough long
   * before. Calls that return at once make up the number, which saves most of the warm-up.
   */
  private void hastenCompilation(Ranges ranges, RangeCode code, long trialNanos) {
    int most = spacing.isWarmingUp() ? MAX_EARLY_IDLE_CALLS : MAX_IDLE_CALLS;
    ranges.of(code).callIdly(Math.clamp(trialNanos / NANOS_PER_IDLE_CALL, 1, most));
  }

  private static long time(Ranges ranges, RangeCode code, long start, long end) {
    RangeCode.Runner runner = ranges.of(code);
    long before = System.nanoTime();
    runner.run(start, end);
    return System.nanoTime() - before;
  }

  private void build() {
    try {
      RangeCode code = lanes.get();
      RangeCode _ = scalar.get();
      slice = code.lanes();
      spacing = new TrialSpacing(code.coldMethods());
      vector = code;
      credit.set(0);
    } catch (Refusal refusal) {
      explanations.accept("stays scalar: " + refusal.getMessage());
    }
  }
}
