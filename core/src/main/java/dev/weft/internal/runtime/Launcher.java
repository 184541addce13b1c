package dev.weft.internal.runtime;

import dev.weft.internal.frontend.Bindings;
import dev.weft.internal.frontend.ShapeTree;
import dev.weft.internal.frontend.Translation;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.ir.Words;
import dev.weft.internal.lang.Body;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.passes.DeadCode;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Takes a lambda to the queue: finds or compiles its code, and binds what it captured. */
public final class Launcher {
  private final DeviceRuntime device;
  private final AtomicLong translations = new AtomicLong();
  private final List<BiConsumer<Form, Body>> observers = new CopyOnWriteArrayList<>();

  /** Kept with the kernel's class, so that the two are unloaded together. */
  private final ClassValue<Map<Form, ShapeTree<CompiledKernel>>> kernels =
      new ClassValue<>() {
        @Override
        protected Map<Form, ShapeTree<CompiledKernel>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  Launcher(DeviceRuntime device) {
    this.device = device;
  }

  /** How many kernels have been translated. */
  public long translations() {
    return translations.get();
  }

  /**
   * Shows each kernel of a new shape to {@code observer}, which may compile it for other devices.
   */
  public void observe(BiConsumer<Form, Body> observer) {
    observers.add(observer);
  }

  /**
   * Launches a kernel.
   *
   * @param count indices or blocks; for a resident grid, the most blocks that are wanted
   * @throws CompileError if it cannot be compiled
   */
  public void launch(Form form, Body body, long count, long rows, long columns) {
    Bindings bindings = new Bindings(body);
    CompiledKernel compiled = compiled(form, body, bindings);
    Caller caller = device.caller();
    List<Use> uses = new ArrayList<>(compiled.slots.length + 1);
    try (Loans loans = new Loans(device, compiled.kernel, bindings, uses)) {
      for (int i = 0; i < compiled.slots.length; i++) {
        Buffer buffer = compiled.captured.get(i);
        Object captured = bindings.object(compiled.slots[i]);
        if (captured instanceof Memory memory) {
          uses.add(new Use(allocationOf(memory, buffer.name()), compiled.written[i]));
          bindings.setWord(buffer.argument(), memory.address());
        } else {
          loans.javaArray(captured, buffer.argument(), compiled.written[i]);
        }
      }
      Backend.Executable executable = compiled.executable(uses);
      if (count == 0) return;
      if (compiled.usesControl) loans.control();
      if (compiled.prints) loans.output();
      bindings.setWord(
          LaunchWords.COUNT,
          form.resident() ? Math.min(count, executable.residentBlocks()) : count);
      bindings.setWord(LaunchWords.TICK_NANOS, device.info().tickNanos());
      bindings.setWord(LaunchWords.ROWS, rows);
      bindings.setWord(LaunchWords.COLUMNS, columns);
      Launch launch =
          new Launch(
              executable,
              bindings.words(),
              body,
              new FaultSink(compiled.kernel.messages(), caller, uses));
      caller.stream.submit(new Operation(uses, queue -> queue.launch(launch)));
      loans.collect();
    } finally {
      Reference.reachabilityFence(bindings);
    }
  }

  /** Launches foreign code, with boxed primitives and {@link Memory} as its arguments. */
  public void launchNative(
      Backend.Executable executable, Form form, long blocks, List<Object> arguments) {
    long[] words = new long[LaunchWords.FIRST_CAPTURED + arguments.size()];
    List<Use> uses = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      Object argument = arguments.get(i);
      if (argument instanceof Memory memory)
        uses.add(new Use(allocationOf(memory, "argument " + i), true));
      words[LaunchWords.FIRST_CAPTURED + i] =
          argument instanceof Memory memory ? memory.address() : Words.of(argument);
    }
    words[LaunchWords.COUNT] =
        form.resident() ? Math.min(blocks, executable.residentBlocks()) : blocks;
    Launch launch =
        new Launch(executable, words, null, new FaultSink(List.of(), device.caller(), uses));
    if (blocks > 0)
      Reachable.during(
          arguments,
          () -> device.currentStream().submit(new Operation(uses, queue -> queue.launch(launch))));
  }

  private CompiledKernel compiled(Form form, Body body, Bindings bindings) {
    Map<Form, ShapeTree<CompiledKernel>> forms = kernels.get(body.kernel().getClass());
    ShapeTree<CompiledKernel> shapes = forms.get(form);
    CompiledKernel known = shapes == null ? null : shapes.find(bindings);
    return known != null
        ? known
        : translate(form, body, bindings, forms.computeIfAbsent(form, _ -> new ShapeTree<>()));
  }

  private CompiledKernel translate(
      Form form, Body body, Bindings bindings, ShapeTree<CompiledKernel> shapes) {
    Translation translation =
        Translation.of(bindings, form, device.info().machine(), DeadCode::remove);
    CompiledKernel compiled = new CompiledKernel(translation, device.backend);
    observers.forEach(observer -> observer.accept(form, body));
    translations.incrementAndGet();
    shapes.add(translation, compiled);
    return compiled;
  }

  private Allocation allocationOf(Memory memory, String name) {
    Allocation allocation = Handle.of(memory).allocation();
    if (allocation.device != device) {
      throw new IllegalArgumentException(
          "The kernel runs on "
              + device.info().name()
              + ", but the array `"
              + name
              + "` is on "
              + allocation.device.info().name()
              + ". Move it with copyTo(device)");
    }
    return allocation;
  }
}
