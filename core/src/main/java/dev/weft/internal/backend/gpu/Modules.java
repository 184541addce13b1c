package dev.weft.internal.backend.gpu;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.process.ExitGate;
import dev.weft.internal.process.Reachable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The code that one GPU has loaded. A module is unloaded once no kernel or graph refers to it, and
 * the work that was given until then has ended.
 */
final class Modules {
  /**
   * Kept although nothing refers to them, since a native kernel asks for its own at each launch.
   */
  private static final int RECENT = 256;

  /** A driver may wait for the device when it unloads, so that is done seldom. */
  private static final int BATCH = 64;

  private static final int FIRST_COLLECTION = 2048;

  private final Context context;
  private final Supplier<List<Backend.Marker>> markQueues;

  /** By source: kernels of different shapes often come out the same. */
  private final Map<String, Loaded> bySource = new HashMap<>();

  private final Set<Loaded> loaded = new HashSet<>();
  private final SequencedSet<Function> recent = new LinkedHashSet<>();
  private final ReferenceQueue<Function> dropped = new ReferenceQueue<>();
  private final Deque<Batch> retiring = new ArrayDeque<>();
  private List<Loaded> unused = new ArrayList<>();
  private int collectAt = FIRST_COLLECTION;

  /** A kernel's entry, whose module stays loaded while this is reachable. */
  static final class Function {
    final long handle;

    private Function(long handle) {
      this.handle = handle;
    }
  }

  private static final class Loaded extends WeakReference<Function> {
    final String source;
    final long module;

    /** HIP may read the code object again at the first launch. */
    final MemorySegment code;

    Loaded(
        Function function,
        ReferenceQueue<Function> dropped,
        String source,
        long module,
        MemorySegment code) {
      super(function, dropped);
      this.source = source;
      this.module = module;
      this.code = code;
    }
  }

  private record Batch(List<Loaded> modules, List<Backend.Marker> lastUses) {}

  /** {@code markQueues} gives the point after the work so far in each queue. */
  Modules(Context context, Supplier<List<Backend.Marker>> markQueues) {
    this.context = context;
    this.markQueues = markQueues;
  }

  /** The function for a source, which is compiled and loaded under no lock. */
  Function function(String source, String symbol, int sharedBytes, Supplier<byte[]> compile) {
    Function known = find(source);
    if (known != null) return known;
    MemorySegment code = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, compile.get());
    // No thread of the program may be waiting for it.
    return ExitGate.pass(() -> load(source, symbol, sharedBytes, code));
  }

  private Function load(String source, String symbol, int sharedBytes, MemorySegment code) {
    for (Loaded old : retired())
      Reachable.during(old.code, () -> context.enter().call(Call.UNLOAD_MODULE, old.module));
    long module = context.enter().get(Call.LOAD_MODULE, code.address());
    Function function;
    try {
      function = new Function(entry(module, symbol, sharedBytes));
    } catch (RuntimeException e) {
      Reachable.during(code, () -> context.enter().status(Call.UNLOAD_MODULE, module));
      throw e;
    }
    // Few Java objects stand for much code, so the collector may see no reason to run.
    if (add(new Loaded(function, dropped, source, module, code), function)) System.gc();
    return function;
  }

  private long entry(long module, String symbol, int sharedBytes) {
    try (Arena arena = Arena.ofConfined()) {
      long function =
          context.enter().get(Call.FUNCTION, module, arena.allocateFrom(symbol).address());
      if (context.driver.has(Call.SET_FUNCTION_ATTRIBUTE))
        context
            .enter()
            .call(
                Call.SET_FUNCTION_ATTRIBUTE,
                function,
                context.driver.constant(DriverConstant.FUNCTION_SHARED_BYTES),
                sharedBytes);
      return function;
    }
  }

  private synchronized @Nullable Function find(String source) {
    Loaded known = bySource.get(source);
    Function function = known == null ? null : known.get();
    if (function != null) touch(function);
    return function;
  }

  /** Gives whether it is time to look for modules that have been dropped. */
  private synchronized boolean add(Loaded module, Function function) {
    bySource.put(module.source, module);
    loaded.add(module);
    touch(function);
    collectAt = Math.min(collectAt, loaded.size() + FIRST_COLLECTION);
    if (loaded.size() < collectAt) return false;
    collectAt += FIRST_COLLECTION;
    return true;
  }

  private void touch(Function function) {
    recent.addLast(function);
    if (recent.size() > RECENT) recent.removeFirst();
  }

  /** Takes out the modules that can be unloaded now. */
  private synchronized List<Loaded> retired() {
    for (Reference<?> reference; (reference = dropped.poll()) != null; ) {
      Loaded module = (Loaded) reference;
      bySource.remove(module.source, module);
      loaded.remove(module);
      unused.add(module);
    }
    if (unused.size() >= BATCH) {
      retiring.add(new Batch(unused, markQueues.get()));
      unused = new ArrayList<>();
    }
    List<Loaded> retired = new ArrayList<>();
    while (!retiring.isEmpty()
        && retiring.getFirst().lastUses.stream().allMatch(Backend.Marker::isReached))
      retired.addAll(retiring.remove().modules);
    return retired;
  }
}
