package dev.weft.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** A line on the terminal with the current step and the time so far. Short work never shows it. */
final class Progress implements AutoCloseable {
  static final String ERASE_LINE = "\r\033[K";
  private static final long PERIOD_MILLIS = 500;

  private final PrintWriter terminal;
  private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
  private final long start = System.nanoTime();
  private volatile Supplier<String> step = () -> "Starting";
  private volatile boolean drawn;

  @SuppressWarnings("FutureReturnValueIgnored") // Drawing cannot fail, and close() ends it.
  Progress(PrintWriter terminal, boolean visible) {
    this.terminal = terminal;
    if (visible) ticker.scheduleAtFixedRate(this::draw, PERIOD_MILLIS, PERIOD_MILLIS, MILLISECONDS);
  }

  void show(String step) {
    show(() -> step);
  }

  /** For steps so frequent that few are ever drawn. */
  void show(Supplier<String> step) {
    this.step = step;
  }

  @Override
  public void close() {
    ticker.close();
    if (drawn) terminal.append(ERASE_LINE).flush();
  }

  private void draw() {
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    drawn = true;
    terminal.append(ERASE_LINE + step.get() + " (" + seconds + " s)").flush();
  }
}
