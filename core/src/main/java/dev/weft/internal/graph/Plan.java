package dev.weft.internal.graph;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Event;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A graph at fixed addresses, lowered for its device: the driver's own graphs as far as they go,
 * and the host between them.
 */
final class Plan implements DeviceRuntime.InFlight {
  /** Closed plans wait for their last replay to end, and this many may do so. */
  private static final int MAX_IN_FLIGHT = 256;

  /** Up to this size a fill is quicker as a kernel than as the driver's own node. */
  private static final long SMALL_FILL = 1 << 16;

  private final DeviceRuntime device;
  private final Machine machine;
  private final List<Allocation> owned = new ArrayList<>();
  private final List<Backend.NativeGraph> nativeGraphs = new ArrayList<>();
  private final Replays replays;
  private List<Runnable> stages = List.of();
  private boolean running;
  private boolean closed;

  private Plan(DeviceRuntime device, List<Step> steps) {
    this.device = device;
    machine = device.info().machine();
    replays = new Replays(device, Steps.uses(steps));
  }

  static Plan of(DeviceRuntime device, List<Step> steps) {
    Steps.all(steps).forEach(Plan::checkCopy);
    Plan plan = new Plan(device, steps);
    try {
      plan.lower(steps);
    } catch (RuntimeException | Error e) {
      plan.close();
      throw e;
    }
    return plan;
  }

  void run() {
    begin();
    try {
      runAll(stages);
    } finally {
      end();
    }
  }

  void close() {
    if (device.inFlight().size() > MAX_IN_FLIGHT) {
      await();
      device.collectFaults();
    }
    synchronized (this) {
      closed = true;
    }
    poll();
  }

  @Override
  public void await() {
    replays.status.allocation().awaitIdle();
  }

  @Override
  public synchronized void poll() {
    boolean idle = !running && replays.status.allocation().isIdle();
    replays.collectFault();
    if (!idle) return;
    device.inFlight().remove(this);
    if (!closed) return;
    nativeGraphs.forEach(Backend.NativeGraph::close);
    nativeGraphs.clear();
    owned.forEach(Allocation::release);
    owned.clear();
    replays.close();
  }

  private synchronized void begin() {
    running = true;
    replays.begin(device.inFlight().add(this));
  }

  private synchronized void end() {
    running = false;
  }

  /** Rebinding can bring the two sides of a copy together. */
  private static void checkCopy(Step step) {
    if (step instanceof Step.Work(_, Operation.Copy copy)
        && Math.abs(copy.to().address() - copy.from().address()) < copy.bytes())
      throw new IllegalStateException(
          "The graph copies between two arrays that have been rebound to the same memory");
  }

  private void lower(List<Step> recorded) {
    List<Step> steps =
        Steps.classifyEvents(
            Steps.replace(
                recorded, s -> s instanceof Step.Group group ? group.body() : List.of(s)));
    List<Event> inner =
        Steps.all(steps)
            .flatMap(
                s -> s instanceof Step.Mark m && !m.external() ? Stream.of(m.event()) : Stream.of())
            .toList();
    if (machine.has(Feature.PREDICATION) && !machine.has(Feature.CONDITIONAL_NODES))
      steps = Predication.apply(steps, this::allocate);
    steps = new ArrayList<>(steps);
    steps.addAll(0, replays.opening(steps));
    // Also where the CPU only poses as such a device, so that it exports the same kernels.
    if (machine.has(Feature.NATIVE_GRAPHS))
      steps = Steps.replace(steps, s -> List.of(forCapture(s)));
    // Starts to compile them side by side.
    for (Step step : Steps.all(steps).toList()) {
      if (step instanceof Step.Work(_, Operation.Run run)) run.code().executable(run.uses());
    }
    stages = stages(steps);
    if (!inner.isEmpty()) stages.add(() -> mark(inner));
  }

  private Step forCapture(Step step) {
    boolean asKernel =
        !machine.has(Feature.FULL_CAPTURE)
            || (step instanceof Step.Work(_, Operation.Zero zero) && zero.bytes() <= SMALL_FILL);
    return asKernel && step instanceof Step.Work work
        ? new Step.Work(work.lane(), Predication.asKernel(work.operation()))
        : step;
  }

  private List<Runnable> stages(List<Step> steps) {
    List<Runnable> lowered = new ArrayList<>();
    List<Step> pending = new ArrayList<>();
    for (Step step : steps) {
      if (device.backend().captures() && canCapture(step)) {
        pending.add(step);
      } else {
        capture(pending, lowered);
        lowered.add(onHost(step));
      }
    }
    capture(pending, lowered);
    return lowered;
  }

  private boolean canCapture(Step step) {
    return switch (step) {
      case Step.Work(_, Operation.Run run) ->
          !run.code().form().resident()
              || (machine.has(Feature.FULL_CAPTURE) && machine.has(Feature.COOPERATIVE_LAUNCH));
      case Step.Work(_, Operation.Call call) -> call.capturable();
      case Step.Mark mark -> !mark.external();
      case Step.Await wait -> !wait.external();
      case Step.Loop _, Step.Branch _ ->
          machine.has(Feature.CONDITIONAL_NODES)
              && step.inner().stream().allMatch(this::canCapture);
      default -> true;
    };
  }

  /** Moves the pending steps into one graph of the driver's. */
  private void capture(List<Step> pending, List<Runnable> lowered) {
    List<Use> uses = Steps.uses(pending);
    if (Steps.all(pending)
        .anyMatch(step -> step instanceof Step.Work || step instanceof Step.Loop)) {
      Backend.NativeGraph graph =
          new Capturer(replays, machine.has(Feature.OVERLAP)).graph(device.backend(), pending);
      nativeGraphs.add(graph);
      lowered.add(replays.submission(uses, graph::launch));
    }
    pending.clear();
  }

  /**
   * Lanes need no order of their own here, since the host takes the steps as they were recorded.
   */
  private Runnable onHost(Step step) {
    return switch (step) {
      case Step.Work work -> replays.submission(step.uses(), replays.prepare(work.operation()));
      case Step.Mark mark when mark.external() -> () -> mark(List.of(mark.event()));
      case Step.Await wait when wait.external() -> () -> device.currentStream().await(wait.event());
      case Step.Loop loop -> {
        List<Runnable> body = stages(loop.body());
        BooleanSupplier flag = replays.reader(loop.flag());
        yield () -> {
          while (flag.getAsBoolean() && !replays.faulted()) runAll(body);
        };
      }
      case Step.Branch branch -> {
        List<Runnable> then = stages(branch.then());
        List<Runnable> otherwise = stages(branch.otherwise());
        BooleanSupplier flag = replays.reader(branch.flag());
        yield () -> runAll(flag.getAsBoolean() ? then : otherwise);
      }
      default -> () -> {};
    };
  }

  private void mark(List<Event> events) {
    Backend.Marker marker = device.currentStream().mark();
    events.forEach(event -> event.set(marker));
  }

  private static void runAll(List<Runnable> stages) {
    for (Runnable stage : stages) stage.run();
  }

  private Allocation allocate(long bytes) {
    owned.add(device.borrow(bytes, false));
    return owned.getLast();
  }
}
