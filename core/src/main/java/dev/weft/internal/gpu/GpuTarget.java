package dev.weft.internal.gpu;

import dev.weft.internal.cpp.CppEmitter;
import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.frontend.Bindings;
import dev.weft.internal.frontend.Translation;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.lang.Body;
import dev.weft.internal.passes.DeadCode;
import java.util.Set;

/** A GPU architecture that kernels can be compiled for without having one. */
public record GpuTarget(Vendor vendor, String architecture, int waveSize) {
  /** The kernel as C++, for arrays that do not overlap. */
  public CppSource source(Form form, Body body) {
    Kernel kernel = Translation.of(new Bindings(body), form, waveSize, DeadCode::remove).kernel();
    return CppEmitter.emit(kernel, Set.of(), vendor.dialect());
  }
}
