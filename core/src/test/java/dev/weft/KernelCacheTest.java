package dev.weft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.backend.cpu.CpuBackend;
import dev.weft.internal.compiler.frontend.ShapeTree;
import dev.weft.testing.OnFastDevices;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compiled kernels are kept while they are in use, and keep nothing else alive. */
class KernelCacheTest {
  private final Device cpu = Internals.device(new CpuBackend());
  private final I32Array x = I32Array.zeros(cpu, 1);

  private void put(int value) {
    Const<Integer> constant = Const.of(value);
    I32Array target = x;
    cpu.forEach(1, i -> target.set(i, constant.get()));
    assertEquals(value, x.get(0));
  }

  private long compilationsFor(int from, int to) {
    return Internals.compilations(cpu, () -> IntStream.range(from, to).forEach(this::put));
  }

  @Test
  void kernelsThatAreUsedOnceGoAndDisplaceNoOther() {
    Graph graph = cpu.record(() -> fillWith(Const.of(-1)));
    compilationsFor(0, 10);
    compilationsFor(5, 10);
    compilationsFor(1000, 1300);
    assertEquals(5, compilationsFor(0, 5));
    assertEquals(0, compilationsFor(5, 10));
    graph.replay();
    assertEquals(-1, x.get(0));
  }

  private void fillWith(Const<Integer> constant) {
    I32Array target = x;
    cpu.forEach(1, i -> target.set(i, constant.get()));
  }

  @Test
  void shapesComeAndGoBesideOnesThatAreLaunchedAllTheTime() {
    for (int shapes = 1; shapes <= 3; shapes++) {
      for (int launch = 0; launch < (ShapeTree.HOT + 1) * shapes; launch++) put(launch % shapes);
      compilationsFor(1000 * shapes, 1000 * shapes + 300);
      assertEquals(0, compilationsFor(0, shapes));
      assertEquals(1, compilationsFor(1000 * shapes, 1000 * shapes + 1));
    }
  }

  @Test
  void aLongCycleOfKernelsSettles() {
    compilationsFor(0, 300);
    compilationsFor(0, 300);
    assertEquals(0, compilationsFor(0, 300));
  }

  @OnFastDevices
  void aLibrarysKernelKeepsNoPlugInAlive(Device device) {
    for (String use :
        new String[] {
          "Reduce.all(Input.of(x), Monoid.of(DType.I32, 0, (a, b) -> a ^ b), x.copy().slice(0, 1));",
          "RecordArray.zeros(x.device(), P.class, 4).fill(new P(1, 2));",
          "x.device().forEach(4, i -> x.set(i, new P(i, 2).b()));"
        }) {
      Reference<ClassLoader> loader = runInItsOwnLoader(device, use);
      for (int attempt = 0; attempt < 10 && !loader.refersTo(null); attempt++) System.gc();
      assertTrue(loader.refersTo(null), use);
    }
  }

  @SuppressWarnings("unchecked")
  private static Reference<ClassLoader> runInItsOwnLoader(Device device, String use) {
    Consumer<I32Array> plugIn =
        (Consumer<I32Array>)
            Snippets.newInstance(
                "import dev.weft.*; import dev.weft.parallel.*; public class Snippet implements java.util.function.Consumer<I32Array> { record P(int a, int b) {} public void accept(I32Array x) { %s } }"
                    .formatted(use));
    try (var _ = Scope.open()) {
      I32Array array = I32Array.zeros(device, 4);
      plugIn.accept(array);
      System.gc();
      assertEquals(0, Internals.compilations(device, () -> plugIn.accept(array)));
      device.synchronize();
    }
    return new WeakReference<>(plugIn.getClass().getClassLoader());
  }
}
