package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Room for several copies of the local arrays that a region writes. */
final class LocalCopies {
  private static final Value ZERO = Constant.of(0L);

  private final Builder out;
  private final List<Copy> copies = new ArrayList<>();

  private record Copy(Access original, Access saved) {}

  LocalCopies(Builder out, Kernel kernel, List<Node> region, int slots) {
    this.out = out;
    for (Buffer local : Effects.of(region).written()) {
      if (local.space() != Buffer.Space.LOCAL) continue;
      Element element = element(kernel, local);
      Buffer saved = Buffer.local("saved", slots * local.bytes());
      copies.add(new Copy(Access.plain(local, element), Access.plain(saved, element)));
    }
  }

  /** The type that the kernel uses, or bytes, so that a compiler sees how the accesses depend. */
  private static Element element(Kernel kernel, Buffer local) {
    Set<Element> used = EnumSet.noneOf(Element.class);
    Regions.forEach(
        kernel.body(),
        node -> {
          if (node instanceof Instruction i
              && i.accessesMemory()
              && i.op() != Op.CLEAR
              && i.access().buffer() == local) used.add(i.access().element());
        });
    return used.size() == 1 ? used.iterator().next() : Element.I8;
  }

  boolean isEmpty() {
    return copies.isEmpty();
  }

  void save(Value slot) {
    copies.forEach(copy -> move(copy, slot, true));
  }

  void restore(Value slot) {
    copies.forEach(copy -> move(copy, slot, false));
  }

  private void move(Copy copy, Value slot, boolean saving) {
    long bytes = copy.original.buffer().bytes();
    Value start = out.apply(Op.MUL, slot, Constant.of(bytes));
    out.countedLoop(
        ZERO,
        Constant.of(bytes / copy.original.element().bytes()),
        Constant.of(1L),
        Node.Loop.NO_HINT,
        i -> {
          if (saving)
            out.access(Op.STORE, copy.saved, start, i, out.access(Op.LOAD, copy.original, ZERO, i));
          else
            out.access(Op.STORE, copy.original, ZERO, i, out.access(Op.LOAD, copy.saved, start, i));
        });
  }
}
