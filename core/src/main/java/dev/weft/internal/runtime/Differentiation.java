package dev.weft.internal.runtime;

import java.util.List;

/** Sees a thread's work for one device on its way there, to carry derivatives along. */
public interface Differentiation {
  /** Whether the allocation depends on something whose derivative is wanted. */
  boolean tracks(Allocation allocation);

  /** Gives the device a launch whose code has the front end's derivative marks, or its stand-in. */
  void launch(Operation.Run run);

  /** Told before a range gets values that depend on nothing. */
  void overwriting(Use target, long bytes);

  /** Told before work that it cannot look into, which it refuses if that touches what it tracks. */
  void opaque(String what, List<Use> uses);

  default void before(Operation operation) {
    switch (operation) {
      case Operation.Zero zero -> overwriting(zero.target(), zero.bytes());
      case Operation.Copy copy -> {
        opaque("a copy of bytes", List.of(copy.from()));
        overwriting(copy.to(), copy.bytes());
      }
      case Operation.Call call -> opaque("the native call " + call.name(), call.uses());
      case Operation.Run run -> opaque("the native kernel " + run.code().name(), run.uses());
    }
  }
}
