package dev.weft.tensor.internal.ops;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.tensor.internal.kernels.Derivatives;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** How operations put their gradient rules, or their refusals, on the thread's tape. */
public final class Autograd {
  private Autograd() {}

  public static void watch(Tape tape, Value... tensors) {
    for (Value x : tensors) {
      requireFloats(x);
      // It is a parameter in its own right, whatever it was a view of.
      x.identity().forgetBases();
      tape.watch(x.array());
    }
  }

  public static void backward(Tape tape, Value output) {
    requireFloats(output);
    TensorTape tensors = TensorTape.current(output.device());
    if (tensors == null || !tensors.tape.equals(tape))
      throw new IllegalStateException(
          "The tape is not noting this thread's work on the device of "
              + output.signature()
              + ". It can be played back only once");
    Adjoint adjoint = tensors.adjointOf(output);
    if (adjoint == null)
      throw new IllegalArgumentException(
          output.signature() + " has no gradient, as it depends on no watched tensor or array");
    try (Value seed = CreationOps.ones(output.device(), output.type(), output.shape())) {
      adjoint.add(seed);
    }
    tape.backward();
  }

  public static Value gradientOf(Tape tape, Value watched) {
    requireFloats(watched);
    return Value.of(tape.gradient(watched.array()));
  }

  public static Value detach(Value x) {
    return ForwardMode.constant(x.device(), () -> ignoring(x.device(), x::copy));
  }

  public static <T> T ignoring(Device device, Supplier<T> work) {
    if (Tape.current(device).isEmpty()) return work.get();
    List<T> result = new ArrayList<>(1);
    Derivatives.untaped(device, () -> result.add(work.get()));
    return result.getFirst();
  }

  public static void addRule(Value output, Consumer<Rule> definition) {
    TensorTape tensors = output.type().isExact() ? null : TensorTape.current(output.device());
    if (tensors != null) tensors.define(output, definition);
  }

  /** The result of an operation that has no rule. */
  public static Value refusing(String operation, Value input, Supplier<Value> work) {
    return refusing(operation, List.of(input), work);
  }

  public static Value refusing(String operation, List<Value> inputs, Supplier<Value> work) {
    return withRule(
        operation, inputs, work, (rule, _) -> inputs.forEach(x -> rule.refuse(operation, x)));
  }

  /** The result of work that has no tangents and that no tape sees, with a rule for that result. */
  public static Value withRule(
      String operation, List<Value> inputs, Supplier<Value> work, BiConsumer<Rule, Value> rule) {
    ForwardMode.refuse(operation, inputs.toArray(Value[]::new));
    Value output = ignoring(inputs.getFirst().device(), work);
    addRule(output, definition -> rule.accept(definition, output));
    return output;
  }

  /** For an operation that leaves no new tensor on this tape to carry a refusal. */
  static void requireConstant(String operation, Value... tensors) {
    for (Value x : tensors) {
      if (tracks(x)) throw Rule.refusal(operation, x);
    }
  }

  public static boolean tracks(Value x) {
    TensorTape tensors = TensorTape.current(x.device());
    return tensors != null && tensors.tracks(x);
  }

  private static void requireFloats(Value x) {
    if (!x.type().isFloatingPoint())
      throw new IllegalArgumentException("Gradients are of real floats, not of " + x.signature());
  }
}
