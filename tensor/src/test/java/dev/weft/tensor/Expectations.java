package dev.weft.tensor;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Lazy results that are evaluated together before they are checked, so that they share kernels. */
final class Expectations implements AutoCloseable {
  private final List<Tensor> results = new ArrayList<>();
  private final List<Runnable> checks = new ArrayList<>();

  void add(Tensor result, Consumer<Tensor> check) {
    results.add(result);
    checks.add(() -> check.accept(result));
  }

  void near(String what, Host expected, Tensor result) {
    add(result, _ -> expected.assertNear(result, what));
  }

  void exactly(String what, Host expected, Tensor result) {
    add(result, _ -> expected.assertNear(result, 0, what));
  }

  @Override
  public void close() {
    Tensor.evalAll(results.toArray(Tensor[]::new));
    checks.forEach(Runnable::run);
  }
}
