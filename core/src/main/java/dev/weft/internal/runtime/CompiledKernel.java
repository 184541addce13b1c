package dev.weft.internal.runtime;

import dev.weft.internal.frontend.Translation;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.CompileError;
import dev.weft.internal.ir.Effects;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Regions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A kernel translated for one shape of captures, and its code for each pattern of overlap. */
final class CompiledKernel {
  final Kernel kernel;

  /**
   * The buffers that come from captured arrays, and for each its slot and whether it is written.
   */
  final List<Buffer> captured = new ArrayList<>();

  final int[] slots;
  final boolean[] written;
  final boolean usesControl;
  final boolean prints;

  private final Backend backend;
  private final Map<Set<Buffer>, Backend.Executable> executables = new ConcurrentHashMap<>();

  /** The usual entry of those, at hand without a lookup. */
  private volatile Backend.@Nullable Executable disjoint;

  CompiledKernel(Translation translation, Backend backend) {
    this.backend = backend;
    kernel = translation.kernel();
    Effects effects = Effects.of(kernel.body());
    List<Buffer> globals = effects.in(Buffer.Space.GLOBAL);
    globals.stream().filter(buffer -> translation.slotOf(buffer) >= 0).forEach(captured::add);
    slots = captured.stream().mapToInt(translation::slotOf).toArray();
    written = new boolean[slots.length];
    for (int i = 0; i < written.length; i++)
      written[i] = effects.written().contains(captured.get(i));
    usesControl =
        Regions.has(kernel.body(), Op.TICKET)
            || globals.stream().anyMatch(buffer -> buffer.argument() == LaunchWords.CONTROL);
    prints = globals.stream().anyMatch(buffer -> buffer.argument() == LaunchWords.OUTPUT);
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

  /** The code for a launch whose first uses are those of the captured buffers. */
  Backend.Executable executable(List<Use> uses) {
    Set<Buffer> overlapping = Set.of();
    for (int i = 0; i < Math.min(slots.length, uses.size()); i++) {
      for (int j = 0; j < i; j++) {
        if ((written[i] || written[j])
            && uses.get(i).allocation().overlaps(uses.get(j).allocation())) {
          overlapping = new HashSet<>(overlapping);
          overlapping.addAll(List.of(captured.get(i), captured.get(j)));
        }
      }
    }
    Backend.Executable known = overlapping.isEmpty() ? disjoint : executables.get(overlapping);
    if (known != null) return known;
    Backend.Executable compiled =
        executables.computeIfAbsent(overlapping, key -> backend.compile(kernel, key));
    if (overlapping.isEmpty()) disjoint = compiled;
    return compiled;
  }
}
