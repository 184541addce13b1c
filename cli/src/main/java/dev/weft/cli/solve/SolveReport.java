package dev.weft.cli.solve;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.cli.console.Json;
import dev.weft.cli.solve.SolveChoice.Method;
import dev.weft.cli.solve.SolveChoice.Precond;
import dev.weft.sparse.SolveStatus;
import java.util.List;
import java.util.Locale;

/**
 * How an attempt of {@code weft solve} ended, by an iteration or by a direct method.
 *
 * @param hasSolution whether there is an x to write, converged or not
 * @param advice what to say if it did not converge
 */
record SolveReport(
    Device device,
    String method,
    String preconditioner,
    String status,
    int iterations,
    double residual,
    double seconds,
    boolean hasSolution,
    String advice) {
  static final String CONVERGED = word(SolveStatus.CONVERGED);

  /** A direct method that could not start, as when its factors are too large. */
  static SolveReport refused(Device device, Method method, double seconds, Exception cause) {
    String why = String.valueOf(cause.getMessage());
    return new SolveReport(
        device, word(method), word(Precond.NONE), "refused", 0, Double.NaN, seconds, false, why);
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  boolean isConverged() {
    return status.equals(CONVERGED);
  }

  /** This attempt as the result of all. */
  JsonObject json(List<SolveReport> all) {
    JsonObject json = Json.object("device", device.name());
    json.asMap().putAll(json(secondsOf(all)).asMap());
    if (all.size() > 1) {
      JsonArray attempts = new JsonArray();
      all.forEach(attempt -> attempts.add(attempt.json(attempt.seconds)));
      json.add("attempts", attempts);
    }
    return json;
  }

  private JsonObject json(double seconds) {
    return Json.object(
        "method", method,
        "preconditioner", preconditioner,
        "status", status,
        "iterations", iterations,
        "residual", residual,
        "seconds", seconds);
  }

  /** This attempt as the result of all. */
  String text(List<SolveReport> all) {
    return String.format(
        Locale.ROOT,
        "device      %s (%s)%n%smethod      %s, preconditioner %s%n"
            + "status      %s%niterations  %d%nresidual    %.2e%nseconds     %.3f",
        device.name(),
        device.model(),
        all.stream().filter(other -> !other.equals(this)).map(SolveReport::line).collect(joining()),
        method,
        preconditioner,
        status,
        iterations,
        residual,
        secondsOf(all));
  }

  private String line() {
    return String.format(
        Locale.ROOT,
        "also tried  %s, preconditioner %s: %s after %d iterations, residual %.2e%n",
        method,
        preconditioner,
        status,
        iterations,
        residual);
  }

  private static double secondsOf(List<SolveReport> all) {
    return all.stream().mapToDouble(SolveReport::seconds).sum();
  }
}
