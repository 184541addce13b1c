package dev.weft.internal.compiler.frontend;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Some probes in a row as a method handle. HotSpot takes what is bound into that for constants, and
 * so turns the probes' reflection into plain reads of fields.
 */
final class ShapeCheck {
  private static final MethodHandle HOLDS = holds();
  private static final MethodHandle NO =
      MethodHandles.dropArguments(MethodHandles.constant(boolean.class, false), 0, Bindings.class);

  private final MethodHandle all;

  ShapeCheck(List<Probe.Answered> steps) {
    all = inTurn(steps);
  }

  /** Reads the launch's arguments, as far as it gives the same answers. */
  boolean passes(Bindings bindings) {
    try {
      return (boolean) all.invokeExact(bindings);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** A balanced tree, since inlining has a limit on depth. */
  private static MethodHandle inTurn(List<Probe.Answered> steps) {
    if (steps.size() == 1) return HOLDS.bindTo(steps.getFirst());
    int half = steps.size() / 2;
    return MethodHandles.guardWithTest(
        inTurn(steps.subList(0, half)), inTurn(steps.subList(half, steps.size())), NO);
  }

  private static MethodHandle holds() {
    try {
      return MethodHandles.lookup()
          .findVirtual(
              Probe.Answered.class, "holds", MethodType.methodType(boolean.class, Bindings.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Probe.Answered.holds", e);
    }
  }
}
