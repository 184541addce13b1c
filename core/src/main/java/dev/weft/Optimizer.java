package dev.weft;

import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Steps of gradient descent. All its state is on the device, so a step can be recorded in a graph.
 *
 * {@snippet :
 * Optimizer adam = Optimizer.of(OptimizerOptions.adam(0.01), weights, bias);
 * try (Tape tape = Tape.open(device)) {
 *   tape.watch(weights, bias);
 *   tape.backward(loss(weights, bias));
 *   adam.step(tape);
 * }
 * }
 */
public final class Optimizer implements AutoCloseable {
  private final OptimizerOptions options;
  private final List<Parameter<?>> parameters = new ArrayList<>();
  private final Cell<Schedule> schedule;

  /** The rate, and Adam's two decays to the power of the number of steps. */
  private record Schedule(double rate, double firstPower, double secondPower) {}

  private record Parameter<T>(DeviceArray<T> values, DeviceArray<T> mean, DeviceArray<T> square) {}

  private Optimizer(OptimizerOptions options, Device device) {
    this.options = options;
    schedule = Cell.of(device, DType.of(Schedule.class), new Schedule(options.rate, 1, 1));
  }

  /**
   * An optimizer for f32 and f64 arrays of one device. Making it is no step of a recording, so its
   * state lasts from one replay to the next.
   */
  public static Optimizer of(OptimizerOptions options, DeviceArray<?>... parameters) {
    if (parameters.length == 0)
      throw new IllegalArgumentException("There are no parameters to optimize");
    Device device = parameters[0].device();
    for (DeviceArray<?> parameter : parameters) {
      GradientCheck.requireReal(parameter);
      Use _ = device.runtime.use(parameter.memory, true, "The optimizer");
    }
    try (var _ = device.pauseRecording()) {
      Optimizer optimizer = new Optimizer(options, device);
      for (DeviceArray<?> parameter : parameters) optimizer.add(parameter);
      return optimizer;
    }
  }

  private <T> void add(DeviceArray<T> values) {
    Device device = values.device();
    parameters.add(
        new Parameter<>(
            values,
            DeviceArray.zeros(device, values.type, options.momentum == 0 ? 0 : values.length()),
            DeviceArray.zeros(device, values.type, options.adam ? values.length() : 0)));
  }

  /**
   * Takes a step with the gradients of a tape.
   *
   * @throws IllegalStateException if it has not been played back
   */
  public void step(Tape tape) {
    if (!tape.isPlayedBack())
      throw new IllegalStateException("The tape has no gradients yet. Call backward first");
    step(
        parameters.stream()
            .map(parameter -> tape.gradient(parameter.values))
            .toArray(DeviceArray<?>[]::new));
  }

  /** Takes a step with one gradient for each parameter, of its type and shape. */
  public void step(DeviceArray<?>... gradients) {
    if (gradients.length != parameters.size())
      throw new IllegalArgumentException(
          "There are " + parameters.size() + " parameters, but " + gradients.length + " gradients");
    for (int i = 0; i < gradients.length; i++) {
      DeviceArray<?> values = parameters.get(i).values;
      if (!values.type.equals(gradients[i].type)
          || !Arrays.equals(values.shape(), gradients[i].shape()))
        throw new IllegalArgumentException(
            "The gradient " + gradients[i] + " does not fit the parameter " + values);
    }
    if (options.adam) advance(schedule, options.momentum, options.squareDecay);
    for (int i = 0; i < gradients.length; i++)
      update(parameters.get(i), gradients[i], options, schedule);
  }

  private static void advance(Cell<Schedule> schedule, double first, double second) {
    schedule
        .array()
        .device()
        .forEach(
            1,
            _ -> {
              Schedule now = schedule.get();
              schedule.set(
                  new Schedule(now.rate, now.firstPower * first, now.secondPower * second));
            });
  }

  @Unchecked
  private static <T> void update(
      Parameter<T> p, DeviceArray<?> given, OptimizerOptions options, Cell<Schedule> schedule) {
    DType<T> type = p.values.type;
    DeviceArray<T> gradient = given.reinterpret(type);
    p.values
        .device()
        .forEachLong(
            p.values.length(),
            i -> {
              Schedule now = schedule.get();
              double value = type.toDouble(p.values.load(i));
              double slope = type.toDouble(gradient.load(i)) + options.weightDecay * value;
              double direction = slope;
              if (options.momentum != 0) {
                direction =
                    options.momentum * type.toDouble(p.mean.load(i))
                        + (options.adam ? 1 - options.momentum : 1) * slope;
                p.mean.store(i, type.fromDouble(direction));
              }
              if (options.adam) {
                double square =
                    options.squareDecay * type.toDouble(p.square.load(i))
                        + (1 - options.squareDecay) * slope * slope;
                p.square.store(i, type.fromDouble(square));
                direction /=
                    (1 - now.firstPower)
                        * (Math.sqrt(square / (1 - now.secondPower)) + options.epsilon);
              }
              p.values.store(i, type.fromDouble(value - now.rate * direction));
            });
  }

  /** Sets the rate of later steps, also of recorded ones. */
  public void setRate(double rate) {
    OptimizerOptions.checkRate(rate);
    ((RecordArray<Schedule>) schedule.array()).fieldF64("rate").fill(rate);
  }

  /** Lets its state outlive the scope that holds it. See {@link DeviceArray#keep}. */
  public Optimizer keep() {
    state().forEach(DeviceArray::keep);
    return this;
  }

  /** Frees its state, and leaves the parameters open. */
  @Override
  public void close() {
    state().forEach(DeviceArray::close);
  }

  private Stream<DeviceArray<?>> state() {
    return Stream.concat(
        Stream.of(schedule.array()),
        parameters.stream().<DeviceArray<?>>flatMap(p -> Stream.of(p.mean, p.square)));
  }
}
