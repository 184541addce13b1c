package dev.weft.optim;

import static dev.weft.optim.Solves.DEFAULTS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.optim.modeling.Model;
import dev.weft.optim.modeling.Variables;
import dev.weft.sparse.lu.ComputeMode;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;

/** On a GPU a model's iterations are replayed from graphs. */
class RecordedIterationTest {
  /** The first iterations run directly and record. */
  private static final int FIRST_REPLAYED = 2;

  @TempDir Path folder;

  /** Newton's step overshoots on a hyperbola, and a circle bends away from it. */
  @OnEveryDevice
  void replaysTakeTheStepsOfDirectCalls(Device device) {
    Model model = new Model();
    Variables x = model.variables(3).startingAt(i -> i == 0 ? 30 : i == 1 ? 0.8 : 0.6);
    model.minimize(() -> Math.sqrt(1 + x.get(0) * x.get(0)));
    model.minimize(() -> 20 * (x.get(1) * x.get(1) + x.get(2) * x.get(2) - 1) - 10 * x.get(1));
    model.constraint(() -> x.get(1) * x.get(1) + x.get(2) * x.get(2)).equalTo(1);
    DeviceProblem problem = model.on(device);
    List<Iteration> steps = new ArrayList<>();
    Solution replayed = InteriorPoint.solve(problem, DEFAULTS.withCallback(steps::add));
    List<String> direct = new ArrayList<>();
    InteriorPoint.solve(new Unrecorded(problem), DEFAULTS.withCallback(i -> direct.add("" + i)));
    List<Iteration> later = steps.subList(FIRST_REPLAYED, steps.size());
    assertTrue(later.stream().anyMatch(step -> step.stepLength() < 0.1));
    assertTrue(later.stream().anyMatch(Iteration::isCorrected));
    assertArrayEquals(new double[] {0, 1, 0}, replayed.variables(), 1e-7);
    assertEquals(direct, steps.stream().map(Iteration::toString).toList());
  }

  @OnEveryDevice
  void aTermThatPrintsIsRunDirectly(Device device) {
    Model model = new Model();
    Variables x = model.variables(1).startingAt(3);
    model.minimize(
        () -> {
          double value = x.get(0);
          if (value > 1e9) IO.println("far");
          return Math.exp(value) - value;
        });
    Solution solution = InteriorPoint.solve(model.on(device), DEFAULTS);
    assertEquals(1, solution.objective(), 1e-12);
    assertTrue(solution.iterations() > FIRST_REPLAYED);
  }

  /** The host reads its errors, its linear solve and its line search, however long those take. */
  @OnFastDevices
  void anIterationReadsThreeTimes(Device device) throws IOException {
    assumeTrue(ComputeMode.of(device, device) == ComputeMode.GPU);
    int n = 700;
    Model model = new Model();
    // Newton's steps leave the logarithm's domain.
    Variables x = model.variables(n, 2).startingAt(1e6);
    model.minimize(n, i -> x.get(i, 0) - Math.log(x.get(i, 0)) + Math.pow(x.get(i, 1), 2));
    model.constraints(n, i -> x.get(i, 1)).equalTo(1);
    int counted = 2;
    Path file = folder.resolve("iterations.jfr");
    List<Iteration> steps = new ArrayList<>();
    try (Recording recording = new Recording()) {
      InteriorPointOptions options =
          DEFAULTS
              .withMaxIterations(FIRST_REPLAYED + counted)
              .withCallback(
                  iteration -> {
                    if (iteration.number() == FIRST_REPLAYED) recording.start();
                    if (iteration.number() == FIRST_REPLAYED + counted) recording.stop();
                    return steps.add(iteration);
                  });
      assertTrue(InteriorPoint.solve(model.on(device), options).refinementSteps() > 0);
      recording.dump(file);
    }
    assertTrue(steps.getLast().stepLength() < 0.1);
    long thread = Thread.currentThread().threadId();
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    long reads =
        events.stream()
            .filter(event -> event.getEventType().getName().equals("dev.weft.Copy"))
            .filter(event -> event.getThread().getJavaThreadId() == thread)
            .filter(event -> event.getString("direction").equals("to the host"))
            .count();
    assertEquals(3L * counted, reads);
  }

  /** Hides that a problem can be recorded. */
  private record Unrecorded(DeviceProblem problem) implements DeviceProblem {
    @Override
    public Device device() {
      return problem.device();
    }

    @Override
    public ProblemShape shape() {
      return problem.shape();
    }

    @Override
    public double objective(F64Array x) {
      return problem.objective(x);
    }

    @Override
    public void gradient(F64Array x, F64Array gradient) {
      problem.gradient(x, gradient);
    }

    @Override
    public void constraints(F64Array x, F64Array values) {
      problem.constraints(x, values);
    }

    @Override
    public void jacobian(F64Array x, F64Array values) {
      problem.jacobian(x, values);
    }

    @Override
    public void hessian(F64Array x, double weight, F64Array multipliers, F64Array values) {
      problem.hessian(x, weight, multipliers, values);
    }
  }
}
