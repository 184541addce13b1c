package dev.weft.internal.backend.gpu;

import dev.weft.internal.backend.source.CppEmitter;
import dev.weft.internal.backend.source.CppSource;
import dev.weft.internal.backend.spi.Features;
import dev.weft.internal.compiler.frontend.Bindings;
import dev.weft.internal.compiler.frontend.Translation;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.passes.DeadCode;
import dev.weft.internal.lang.Body;
import java.util.Set;

/**
 * A GPU architecture to compile for.
 *
 * @param architecture as the vendor writes it, such as {@code sm_90} or {@code gfx90a:xnack-}
 */
public record GpuTarget(Vendor vendor, String architecture, Machine machine) {
  /** What every GPU of an architecture has, less what {@code WEFT_DISABLE} names. */
  public static GpuTarget of(Vendor vendor, String architecture) {
    Machine all = vendor.machine(architecture);
    return new GpuTarget(
        vendor,
        architecture,
        new Machine(all.waveSize(), Features.enabled(all.features()), all.sharedBytes(), false));
  }

  /** The architecture without its features. Code for it runs with any setting of them. */
  public String family() {

    return architecture.split(":", 2)[0];
  }

  /** The kernel as C++, for arrays that do not overlap. */
  public CppSource source(Form form, Body body) {
    return source(translate(form, body), Set.of());
  }

  /** For launches whose arrays a copy engine cannot take. */
  GpuTarget withoutBulkCopies() {
    return new GpuTarget(vendor, architecture, machine.without(Feature.BULK_COPIES));
  }

  public Kernel translate(Form form, Body body) {
    return Translation.of(new Bindings(body), form, machine, false, DeadCode::remove).kernel();
  }

  public CppSource source(Kernel kernel, Set<Buffer> overlapping) {
    return CppEmitter.emit(kernel, overlapping, vendor.dialect(), machine);
  }
}
