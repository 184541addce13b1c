package dev.weft.internal.backend.backlog;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.FaultSink;
import dev.weft.internal.backend.spi.Launch;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BacklogQueueTest {
  private static final Backend.Executable READY = () -> 1;

  /** What the device's queue and the launches' sinks have been told. */
  private final BlockingQueue<String> told = new LinkedBlockingQueue<>();

  private final BacklogQueue queue = new BacklogQueue(listener(Backend.WorkQueue.class));
  private final CompletableFuture<Backend.Executable> compiled = new CompletableFuture<>();
  private final PendingCode pending = new PendingCode(compiled::join);

  private <T> T listener(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              if (method.getName().equals("zero"))
                throw new IllegalStateException("No such memory");
              told.add(
                  switch (arguments == null ? null : arguments[0]) {
                    case Launch launch -> launch.title() + launch.words()[0];
                    case Throwable fault -> fault.getMessage();
                    case null, default -> method.getName();
                  });
              return method.getReturnType() == long.class ? 0L : null;
            }));
  }

  private void launch(String title, Backend.Executable code) {
    long[] words = {1};
    queue.launch(new Launch(title, code, words, null, false, listener(FaultSink.class)));
    // As the next launch does.
    words[0] = 2;
  }

  private void compileSoon() {
    var _ = compiled.completeOnTimeout(READY, 50, TimeUnit.MILLISECONDS);
  }

  @Test
  void workKeepsItsOrderAndGoesOnUnasked() throws InterruptedException {
    launch("before", READY);
    launch("slow", pending);
    queue.copy(0, 0, 0);
    launch("after", READY);
    assertEquals(List.of("before1"), List.copyOf(told));
    compiled.complete(READY);
    List<String> all = new ArrayList<>();
    while (all.size() < 4) all.add(told.take());
    assertEquals(List.of("before1", "slow1", "copy", "after1"), all);
  }

  @Test
  void markersComeAfterTheBacklog() {
    launch("slow", pending);
    compileSoon();
    queue.mark();
    queue.synchronize();
    assertEquals(List.of("slow1", "mark", "synchronize"), List.copyOf(told));
  }

  @Test
  void aSharedStreamHoldsNothingBack() {
    queue.share();
    compileSoon();
    launch("slow", pending);
    assertEquals(List.of("handle", "slow1"), List.copyOf(told));
  }

  @Test
  void theBacklogHasALimit() {
    compileSoon();
    for (int i = 0; i < 3000; i++) launch("slow", pending);
    assertTrue(told.size() > 3000 - 1024);
  }

  @Test
  void aFailureToCompileIsTheFaultOfItsLaunch() {
    launch("slow", pending);
    launch("after", READY);
    compiled.completeExceptionally(new IllegalArgumentException("No registers"));
    queue.synchronize();
    assertEquals(
        List.of("slow cannot run: No registers", "after1", "synchronize"), List.copyOf(told));
  }

  @Test
  void otherFailuresAreThrownAtTheNextWait() {
    launch("slow", pending);
    queue.zero(0, 0);
    compiled.complete(READY);
    assertEquals(
        "No such memory",
        assertThrows(IllegalStateException.class, queue::synchronize).getMessage());
  }
}
