package dev.weft.internal.runtime;

import dev.weft.internal.backend.backlog.PendingCode;
import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.DeviceInfo;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Message;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.passes.Effects;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A kernel's IR, and its code for each pattern of overlap. */
public final class CompiledKernel implements KernelCode {
  private final Kernel kernel;
  private final String title;

  /** The buffers that come from captured arrays, and for each whether it is written. */
  final List<Buffer> captured;

  final boolean[] written;
  final boolean usesControl;
  final boolean prints;
  final boolean isLibrary;

  private final int parameters;
  private final boolean canFault;
  private final boolean readsClock;
  private final int[] addressWords;
  private final Backend backend;
  private final Map<Set<Buffer>, Backend.Executable> executables = new ConcurrentHashMap<>();

  /** The usual entry of those, at hand without a lookup. */
  private volatile Backend.@Nullable Executable disjoint;

  private final Map<Object, Object> derived = new ConcurrentHashMap<>();

  /** Its launches use the captured buffers, and then the counters, the log and the guard. */
  public CompiledKernel(Kernel kernel, Backend backend) {
    this.backend = backend;
    this.kernel = kernel;
    title = kernel.title();
    isLibrary = kernel.start().filter(frame -> CallSite.isWefts(frame.getClassName())).isPresent();
    readsClock = Regions.has(kernel.body(), Op.CLOCK);
    canFault = kernel.canFault();
    Effects effects = Effects.of(kernel.body());
    List<Buffer> globals = effects.in(Buffer.Space.GLOBAL);
    captured =
        globals.stream().filter(buffer -> buffer.argument() >= LaunchWords.FIRST_CAPTURED).toList();
    parameters = effects.arguments().size() + globals.size();
    written = new boolean[captured.size()];
    for (int i = 0; i < written.length; i++)
      written[i] = effects.written().contains(captured.get(i));
    usesControl =
        Regions.has(kernel.body(), Op.TICKET)
            || globals.stream().anyMatch(buffer -> buffer.argument() == LaunchWords.CONTROL);
    prints = globals.stream().anyMatch(buffer -> buffer.argument() == LaunchWords.OUTPUT);
    IntStream.Builder words = IntStream.builder();
    captured.forEach(buffer -> words.add(buffer.argument()));
    if (usesControl) words.add(LaunchWords.CONTROL);
    if (prints) words.add(LaunchWords.OUTPUT);
    if (kernel.guarded()) words.add(LaunchWords.GUARD);
    addressWords = words.build().toArray();
    DeviceInfo device = backend.info();
    if (kernel.sharedBytes() > device.maxSharedBytes()) {
      throw new CompileError(
          kernel.name()
              + " needs "
              + kernel.sharedBytes()
              + " bytes of shared memory, and a block on "
              + device.name()
              + " has at most "
              + device.maxSharedBytes()
              + ". Use smaller tiles.");
    }
  }

  public Kernel kernel() {
    return kernel;
  }

  public boolean readsClock() {
    return readsClock;
  }

  /** Whether a launch writes its use with this number. */
  public boolean writes(int use) {
    return use < written.length ? written[use] : addressWords[use] != LaunchWords.GUARD;
  }

  /** The variant with one more use: a word that makes it do nothing while it is zero. */
  public CompiledKernel guarded() {
    return derived("guarded", () -> new CompiledKernel(kernel.withGuard(), backend));
  }

  /** Something made from this kernel once for each key, and kept with it. */
  @SuppressWarnings("unchecked") // A key is always used with one type.
  public <T> T derived(Object key, Supplier<T> make) {
    return (T) derived.computeIfAbsent(key, _ -> make.get());
  }

  public List<Buffer> captured() {
    return captured;
  }

  @Override
  public String name() {
    return kernel.name();
  }

  @Override
  public String title() {
    return title;
  }

  @Override
  public Form form() {
    return kernel.form();
  }

  @Override
  public int[] addressWords() {
    return addressWords;
  }

  @Override
  public List<Message> messages() {
    return kernel.messages();
  }

  @Override
  public boolean canFault() {
    return canFault;
  }

  @Override
  public Backend.Executable executable(List<Use> uses) {
    Set<Buffer> overlapping = Set.of();
    for (int i = 0; i < Math.min(written.length, uses.size()); i++) {
      for (int j = 0; j < i; j++) {
        if ((written[i] || written[j])
            && uses.get(i).allocation().overlaps(uses.get(j).allocation())) {
          overlapping = new HashSet<>(overlapping);
          overlapping.addAll(List.of(captured.get(i), captured.get(j)));
        }
      }
    }
    Backend.Executable known = overlapping.isEmpty() ? disjoint : null;
    if (known != null) return known;
    if (executables.get(overlapping) instanceof PendingCode earlier && earlier.hasFailed())
      executables.remove(overlapping, earlier);
    Backend.Executable code = executables.computeIfAbsent(overlapping, this::start);
    if (code instanceof PendingCode pending) {
      if (!pending.isDone()) return pending;
      code = PendingCode.finished(pending);
    }
    if (overlapping.isEmpty()) disjoint = code;
    return code;
  }

  /** A user's kernel is compiled at once, so that the launch can refuse it. */
  private Backend.Executable start(Set<Buffer> overlapping) {
    Supplier<Backend.Executable> compile =
        () ->
            Observed.compiling(
                "code",
                backend.info().name(),
                () -> backend.compile(kernel, overlapping),
                _ -> title);
    // A profile would lack the launches that still wait for their code when the program ends.
    return isLibrary && Profile.CURRENT == null && backend.compilesAside(parameters)
        ? new PendingCode(compile)
        : compile.get();
  }
}
