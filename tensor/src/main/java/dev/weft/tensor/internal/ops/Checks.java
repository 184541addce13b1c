package dev.weft.tensor.internal.ops;

import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks of arguments. Each failure names the types and shapes that were given. */
public final class Checks {
  private Checks() {}

  /** An axis of a tensor, where -1 is the last. */
  public static int axis(Value x, int axis) {
    return axis(x, axis, x.rank());
  }

  /** One of {@code count} axes, which need not be those of {@code x} itself. */
  static int axis(Value x, int axis, int count) {
    if (axis < -count || axis >= count)
      throw new IllegalArgumentException("Axis " + axis + " is out of range for " + x.signature());
    return axis < 0 ? axis + count : axis;
  }

  /** Distinct axes in the order given, or all of them if none is given. */
  public static int[] axes(Value x, int[] axes) {
    if (axes.length == 0) return Extents.others(x.rank(), axes);
    int[] distinct = new int[axes.length];
    int taken = 0;
    for (int i = 0; i < axes.length; i++) {
      distinct[i] = axis(x, axes[i]);
      taken |= 1 << distinct[i];
    }
    if (Integer.bitCount(taken) != axes.length)
      throw new IllegalArgumentException(
          "The axes " + Arrays.toString(axes) + " name one axis of " + x.signature() + " twice");
    return distinct;
  }

  /** The shape that tensors on one device broadcast to. */
  public static long[] broadcast(Value... tensors) {
    long[] shape = tensors[0].shape();
    for (int i = 1; i < tensors.length; i++) {
      requireSameDevice(tensors[0], tensors[i]);
      shape = Extents.broadcast(shape, tensors[i].sharedShape());
      if (shape == null) throw mismatch("The shapes do not broadcast", tensors);
    }
    return shape;
  }

  public static void requireSameDevice(Value a, Value b) {
    if (!a.device().equals(b.device()))
      throw new IllegalArgumentException(
          "%s is on %s, but %s is on %s. Move one with copyTo(device)"
              .formatted(a.signature(), a.device().name(), b.signature(), b.device().name()));
  }

  public static void requireRank(String function, Value x, int rank) {
    if (x.rank() != rank) throw mismatch(function + " takes a tensor of rank " + rank, x);
  }

  public static void requireMatrices(String function, Value x) {
    if (x.rank() < 2) throw mismatch(function + " takes a matrix or a batch of them", x);
  }

  public static void requireIntegers(String role, Value x) {
    if (!x.type().isInteger()) throw mismatch("The " + role + " must be integers", x);
  }

  public static IllegalArgumentException mismatch(String problem, Value... operands) {
    return new IllegalArgumentException(
        Stream.of(operands)
            .map(Value::signature)
            .collect(Collectors.joining(" and ", problem + ": got ", "")));
  }

  public static void requireElements(Value x, int[] axes) {
    if (Extents.size(Extents.pick(x.shape(), axes)) == 0)
      throw mismatch("There is no element along the axes " + Arrays.toString(axes), x);
  }

  /** The type that a function computes in, given the common type of its operands. */
  public static ElementType operandType(
      Domain domain, Object function, ElementType common, Value... operands) {
    if (!domain.accepts(common))
      throw new IllegalArgumentException(
          nameOf(function)
              + " takes "
              + domain.description()
              + ", not "
              + Stream.of(operands).map(Value::signature).collect(Collectors.joining(" and ")));
    return domain.converted(common);
  }

  /** Text as it is, and a constant such as {@code LOG_GAMMA} as the method that users call. */
  static String nameOf(Object function) {
    if (!(function instanceof Enum<?> constant)) return function.toString();
    return Pattern.compile("_(.)")
        .matcher(constant.name().toLowerCase(Locale.ROOT))
        .replaceAll(word -> word.group(1).toUpperCase(Locale.ROOT));
  }

  public static void require(Domain domain, Object function, Value x) {
    operandType(domain, function, x.type(), x);
  }
}
