package dev.weft.internal.runtime;

import dev.weft.internal.backend.backlog.PendingCode;
import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.cache.TranslationCache;
import dev.weft.internal.compiler.frontend.Bindings;
import dev.weft.internal.compiler.frontend.KernelCache;
import dev.weft.internal.compiler.frontend.Translation;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Words;
import dev.weft.internal.lang.Body;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.process.Reachable;
import dev.weft.internal.trace.Flight;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes a lambda to the queue: finds or compiles its code, and binds what it captured. */
public final class Launcher {
  private static final TranslationCache STORED = new TranslationCache();

  private final DeviceRuntime device;
  private final AtomicLong translations = new AtomicLong();
  private final List<BiConsumer<Form, Body>> observers = new CopyOnWriteArrayList<>();

  private final KernelCache<Variant> cache = new KernelCache<>();

  /** A kernel for one shape of captures, and the slot of each captured buffer. */
  @SuppressWarnings("ArrayRecordComponent") // Read at every launch, and never compared.
  private record Variant(
      CompiledKernel code,
      int[] slots,
      boolean readsVariables,
      boolean runsAsJava,
      List<Object> tables) {}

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
    Caller caller = device.caller();
    Bindings bindings = caller.spare == null ? new Bindings(body) : caller.spare.of(body);
    caller.spare = null;
    Differentiation derivatives = caller.differentiation;
    Variant variant = variant(form, body, bindings, derivatives != null);
    CompiledKernel code = variant.code;
    List<Use> uses = new ArrayList<>(variant.slots.length + 1);
    boolean hasLambda = derivatives == null && variant.runsAsJava;
    try (Loans loans = new Loans(device, code, uses, hasLambda)) {
      for (int i = 0; i < variant.slots.length; i++) {
        Buffer buffer = code.captured.get(i);
        Object captured = bindings.object(variant.slots[i]);
        // Makes room for the address.
        bindings.setWord(buffer.argument(), 0);
        if (captured instanceof Memory memory) {
          if (code.written[i] && memory.isReadOnly())
            throw Memory.readOnlyError("The kernel writes `" + buffer.name() + "`, which");
          uses.add(new Use(allocationOf(memory, buffer.name()), memory.offset(), code.written[i]));
        } else if (code.written[i] && variant.tables.contains(captured))
          throw new IllegalArgumentException(
              "The kernel writes `"
                  + buffer.name()
                  + "`, and also reads it as a static table. Use one name for both");
        else loans.javaArray(captured, buffer.name(), code.written[i]);
      }
      Backend.Executable executable = derivatives == null ? code.executable(uses) : null;
      if (count == 0) {
        // Such a launch is a way to compile ahead.
        if (executable != null) PendingCode.finished(executable);
        return;
      }
      if (code.usesControl) loans.control();
      if (code.prints) loans.output();
      long[] words = bindings.words();
      words[LaunchWords.TICK_NANOS] = device.info().tickNanos();
      words[LaunchWords.ROWS] = rows;
      words[LaunchWords.COLUMNS] = columns;
      if (executable != null) executable.prepare(words);
      Operation.Run run = new Operation.Run(code, words, count, uses);
      LaunchFaults faults = null;
      if (derivatives != null) derivatives.launch(run);
      else
        faults =
            submit(
                caller,
                run,
                Objects.requireNonNull(executable),
                hasLambda ? body : null,
                variant.readsVariables && !loans.waits());
      loans.collect(faults);
      if (caller.recorder == null && derivatives == null && device.backend.consumesLaunches()) {
        bindings.clear();
        caller.spare = bindings;
      }
    } finally {
      Reference.reachabilityFence(bindings);
    }
  }

  /** Launches foreign code, with boxed primitives and {@link Memory} as its arguments. */
  public void launchNative(
      String name, Backend.Executable executable, Form form, long blocks, List<Object> arguments) {
    long[] words = new long[LaunchWords.FIRST_CAPTURED + arguments.size()];
    List<Use> uses = new ArrayList<>();
    IntStream.Builder addressWords = IntStream.builder();
    for (int i = 0; i < arguments.size(); i++) {
      if (arguments.get(i) instanceof Memory memory) {
        uses.add(
            new Use(allocationOf(memory, "argument " + i), memory.offset(), !memory.isReadOnly()));
        addressWords.add(LaunchWords.FIRST_CAPTURED + i);
      } else {
        words[LaunchWords.FIRST_CAPTURED + i] = Words.of(arguments.get(i));
      }
    }
    KernelCode code =
        new KernelCode.Foreign(name, form, addressWords.build().toArray(), executable);
    Operation.Run run = new Operation.Run(code, words, blocks, uses);
    Differentiation derivatives = device.differentiation();
    if (derivatives != null) derivatives.before(run);
    if (blocks > 0)
      Reachable.during(arguments, () -> submit(device.caller(), run, executable, null, false));
  }

  /** Records or runs a kernel that was derived from another. It takes over the words. */
  public void submit(Operation.Run run) {
    submit(device.caller(), run, run.code().executable(run.uses()), null, false);
  }

  /** Gives where its fault goes, unless it was only recorded. */
  private @Nullable LaunchFaults submit(
      Caller caller,
      Operation.Run run,
      Backend.Executable executable,
      @Nullable Body body,
      boolean bodyMayChange) {
    if (caller.recorder != null) {
      caller.recorder.add(run);
      return null;
    }
    run.bind(executable, run.words());
    LaunchFaults faults =
        new LaunchFaults(
            run.code().messages(), device, caller, run.uses(), device.faults.position());
    Launch launch =
        new Launch(titleOf(run.code()), executable, run.words(), body, bodyMayChange, faults);
    if (Flight.isOn())
      Observed.launching(device, launch, () -> caller.stream.submit(run.uses(), launch));
    else caller.stream.submit(run.uses(), launch);

    return faults;
  }

  /** A library's kernel serves many calls, so a profile tells them apart by the user's line. */
  private static String titleOf(KernelCode code) {
    if (Profile.CURRENT == null || !(code instanceof CompiledKernel own && own.isLibrary))
      return code.title();
    StackTraceElement site = CallSite.current();
    return CallSite.isWefts(site.getClassName())
        ? code.title()
        : code.name() + " for " + site.getFileName() + ":" + site.getLineNumber();
  }

  private Variant variant(Form form, Body body, Bindings bindings, boolean differentiates) {
    Variant known = cache.find(body.kernel().getClass(), form, differentiates, bindings);
    return known != null ? known : translate(form, body, bindings, differentiates);
  }

  private Variant translate(Form form, Body body, Bindings bindings, boolean differentiates) {
    Translation translation =
        Observed.compiling(
            "translation",
            device.info().name(),
            () -> STORED.translate(body, bindings, form, device.info().machine(), differentiates),
            made -> made.kernel().title());
    CompiledKernel code = new CompiledKernel(translation.kernel(), device.backend);
    Variant variant =
        new Variant(
            code,
            code.captured.stream().mapToInt(translation::slotOf).toArray(),
            translation.readsVariables(),
            translation.runsAsJava(),
            translation.tables());
    observers.forEach(observer -> observer.accept(form, body));
    translations.incrementAndGet();
    cache.add(body.kernel().getClass(), form, differentiates, translation.shape(), variant);
    return variant;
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
