package dev.weft.internal.passes;

import dev.weft.internal.ir.Access;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Constant;
import dev.weft.internal.ir.Element;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.ir.Node;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;

/** Makes a guarded kernel look at its word before it does anything. */
public final class Guard {
  private Guard() {}

  public static Kernel apply(Kernel kernel) {
    if (!kernel.guarded()) return kernel;
    Builder out = new Builder();
    Access word = Access.plain(Buffer.global("guard", LaunchWords.GUARD), Element.I32);
    return kernel.withBody(
        out.region(
            () -> {
              Value live = out.access(Op.LOAD, word, Constant.of(0L), Constant.of(0L));
              out.exitIf(out.not(out.toCondition(live)), () -> out.add(new Node.Return()));
              out.addAll(kernel.body());
            }));
  }
}
