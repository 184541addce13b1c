package dev.weft;

import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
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
public final class Optimizer implements Scoped {
  private final OptimizerOptions options;
  private final List<Parameter<?, ?>> parameters = new ArrayList<>();
  private final Cell<Schedule> schedule;

  /** The rate, Adam's two decays to the power of the number of steps, and its bias correction. */
  private record Schedule(
      double rate, double firstPower, double secondPower, double rootCorrection) {}

  /**
   * {@code root} is that of the mean square, which fits the type whenever the gradients do. An
   * array that the method does not need is empty.
   */
  private record Parameter<T, S>(
      DeviceArray<T> values, DeviceArray<S> master, DeviceArray<S> mean, DeviceArray<S> root) {}

  private Optimizer(OptimizerOptions options, Device device) {
    this.options = options;
    schedule = Cell.of(device, DType.of(Schedule.class), new Schedule(options.rate, 1, 1, 1));
  }

  /**
   * An optimizer for arrays of real floats on one device. Making it is no step of a recording, so
   * its state lasts from one replay to the next.
   *
   * <p>An f16 or bf16 parameter has its state in f32, with master values in which small steps add
   * up. An element that is changed between steps starts again from its new value.
   */
  public static Optimizer of(OptimizerOptions options, DeviceArray<?>... parameters) {
    if (parameters.length == 0)
      throw new IllegalArgumentException("There are no parameters to optimize");
    Device device = parameters[0].device();
    for (DeviceArray<?> parameter : parameters) {
      if (!List.of(DType.F16, DType.BF16, DType.F32, DType.F64).contains(parameter.type))
        throw new IllegalArgumentException(parameter + " is not an array of real floats");
      Use _ = device.runtime.use(parameter.memory, true, "The optimizer");
    }
    try (var _ = device.pauseRecording()) {
      Optimizer optimizer = new Optimizer(options, device);
      for (DeviceArray<?> parameter : parameters)
        optimizer.add(parameter, parameter.type.accumulator());
      return optimizer;
    }
  }

  private <T, S> void add(DeviceArray<T> values, DType<S> wide) {
    Function<Boolean, DeviceArray<S>> zeros =
        needed -> DeviceArray.zeros(values.device(), wide, needed ? values.shape() : new long[1]);
    parameters.add(
        new Parameter<>(
            values,
            zeros.apply(!wide.equals(values.type)),
            zeros.apply(options.momentum != 0),
            zeros.apply(options.adam)));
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
      if (!fits(gradients[i], values))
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
              double power = now.secondPower * second;
              schedule.set(
                  new Schedule(now.rate, now.firstPower * first, power, 1 / Math.sqrt(1 - power)));
            });
  }

  @Unchecked
  private static <T, S> void update(
      Parameter<T, S> p, DeviceArray<?> given, OptimizerOptions options, Cell<Schedule> schedule) {
    DType<T> type = p.values.type;
    DType<S> wide = p.master.type;
    DeviceArray<T> gradient = given.reinterpret(type);
    Const<Boolean> narrow = Const.of(!wide.equals(type));
    p.values
        .device()
        .forEachLong(
            p.values.length(),
            i -> {
              Schedule now = schedule.get();
              double value = type.toDouble(p.values.load(i));
              if (narrow.get()) {
                // A master value counts only while the parameter is its rounding.
                double master = wide.toDouble(p.master.load(i));
                if (type.toDouble(type.fromDouble(master)) == value) value = master;
              }
              double decay = options.weightDecay * value;
              double slope = type.toDouble(gradient.load(i)) + (options.decoupled ? 0 : decay);
              double direction = slope;
              if (options.momentum != 0) {
                direction =
                    options.momentum * wide.toDouble(p.mean.load(i))
                        + (options.adam ? 1 - options.momentum : 1) * slope;
                p.mean.store(i, wide.fromDouble(direction));
              }
              if (options.adam) {
                double root =
                    rootMeanSquare(wide.toDouble(p.root.load(i)), slope, options.squareDecay);
                p.root.store(i, wide.fromDouble(root));
                direction /= (1 - now.firstPower) * (root * now.rootCorrection + options.epsilon);
              }
              if (options.decoupled) direction += decay;
              S next = wide.fromDouble(value - now.rate * direction);
              if (narrow.get()) p.master.store(i, next);
              p.values.store(i, type.fromDouble(wide.toDouble(next)));
            });
  }

  private static double rootMeanSquare(double root, double slope, double decay) {
    double size = root + Math.abs(slope);
    double unit = size > 0x1p500 ? 0x1p-600 : size < 0x1p-500 ? 0x1p600 : 1;
    double back = size > 0x1p500 ? 0x1p600 : size < 0x1p-500 ? 0x1p-600 : 1;
    double old = root * unit;
    double fresh = slope * unit;
    return Math.sqrt(decay * old * old + (1 - decay) * fresh * fresh) * back;
  }

  /** Sets the rate of later steps, also of recorded ones. */
  public void setRate(double rate) {
    OptimizerOptions.checkRate(rate);
    ((RecordArray<Schedule>) schedule.array()).fieldF64("rate").fill(rate);
  }

  /**
   * Read-only views of all that later steps depend on, besides the options and the parameters. They
   * change with each step, and close with the optimizer. {@code schedule} has the rate and Adam's
   * progress. The first parameter has {@code 0.master}, {@code 0.mean} and {@code 0.root} in its
   * shape, as far as it needs them.
   */
  public Map<String, DeviceArray<?>> state() {
    Map<String, DeviceArray<?>> state = named();
    state.replaceAll((_, array) -> array.asReadOnly());
    return Collections.unmodifiableMap(state);
  }

  /**
   * Copies in the {@link #state} of an optimizer with the same options, from any device. Given the
   * same parameters and gradients, later steps then have that one's bits, also recorded ones.
   *
   * @throws IllegalArgumentException if the names, types or shapes differ. Nothing is changed then
   */
  public void restore(Map<String, ? extends DeviceArray<?>> saved) {
    Map<String, DeviceArray<?>> state = named();
    for (String name : saved.keySet()) {
      if (!state.containsKey(name))
        throw new IllegalArgumentException("This optimizer's state has no " + name);
    }
    state.forEach(
        (name, own) -> {
          DeviceArray<?> given = saved.get(name);
          if (given == null || !fits(given, own))
            throw new IllegalArgumentException(
                "The state needs "
                    + name
                    + " as "
                    + own
                    + ", but has "
                    + (given == null ? "none" : given));
        });
    saved.forEach((name, given) -> copy(given, Objects.requireNonNull(state.get(name))));
  }

  private static <T> void copy(DeviceArray<?> source, DeviceArray<T> target) {
    target.copyFrom(source.reinterpret(target.type));
  }

  private static boolean fits(DeviceArray<?> a, DeviceArray<?> b) {
    return a.type.equals(b.type) && Arrays.equals(a.shape(), b.shape());
  }

  private Map<String, DeviceArray<?>> named() {
    Map<String, DeviceArray<?>> state = new LinkedHashMap<>();
    state.put("schedule", schedule.array().reinterpret(DType.F64));
    for (int i = 0; i < parameters.size(); i++) {
      state.put(i + ".master", parameters.get(i).master);
      state.put(i + ".mean", parameters.get(i).mean);
      state.put(i + ".root", parameters.get(i).root);
    }
    state.values().removeIf(array -> array.length() == 0);
    return state;
  }

  /** Lets its state outlive the scope that holds it. See {@link DeviceArray#keep}. */
  @Override
  public Optimizer keep() {
    arrays().forEach(DeviceArray::keep);
    return this;
  }

  /** Frees its state, and leaves the parameters open. */
  @Override
  public void close() {
    arrays().forEach(DeviceArray::close);
  }

  private Stream<DeviceArray<?>> arrays() {
    return Stream.concat(
        Stream.of(schedule.array()),
        parameters.stream().<DeviceArray<?>>flatMap(p -> Stream.of(p.master, p.mean, p.root)));
  }
}
