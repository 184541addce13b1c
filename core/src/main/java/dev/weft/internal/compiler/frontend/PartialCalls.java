package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.autodiff.LocalDerivatives;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.lang.Partials;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The functions that a kernel differentiates in place. See {@link Partials}. */
final class PartialCalls {
  private final Evaluation cx;

  /** Those that are being evaluated, the outermost first. A position here is a level. */
  private final List<Sym> open = new ArrayList<>();

  private boolean any;

  PartialCalls(Evaluation cx) {
    this.cx = cx;
  }

  boolean areOpen() {
    return !open.isEmpty();
  }

  boolean wereMade() {
    return any;
  }

  Sym differentiate(Sym partials, int order) {
    any = true;
    Heap before = cx.heap;
    Value[] result = new Value[1];
    open.add(partials);
    List<Node> region =
        cx.out.region(
            () -> {
              Sym value = call(partials, "value", "()D");
              if (cx.out.reachable()) result[0] = cx.scalar(value);
            });
    open.removeLast();
    if (result[0] == null) {
      cx.out.addAll(region);
      return Sym.NULL;
    }
    // The region is emitted as a copy, so none of its values may be left in an object.
    if (!cx.heap.cells().entrySet().containsAll(before.cells().entrySet()))
      throw cx.error(
          "A function that is differentiated here changes an object from outside it",
          "Let it only give its result");
    cx.heap = before;
    LocalDerivatives derived =
        LocalDerivatives.emit(cx.out, region, result[0], open.size(), order, cx.differentiates());
    cx.frame().resume(cx.out);
    for (int k = 0; k < derived.first().size(); k++)
      call(partials, "first", "(ID)V", Constant.of(k), derived.first().get(k));
    int pair = 0;
    for (LocalDerivatives.Second second : derived.second()) {
      Value row = Constant.of(second.row());
      Value column = Constant.of(second.column());
      call(partials, "second", "(IIID)V", Constant.of(pair++), row, column, second.value());
    }
    return Sym.of(derived.value());
  }

  Sym enclosing(Class<?> type) {
    return open.reversed().stream()
        .filter(partials -> type.isAssignableFrom(Sym.classOf(partials)))
        .findFirst()
        .orElse(Sym.NULL);
  }

  Sym number(Sym partials, Value key) {
    return Sym.of(cx.out.emit(Op.VARIABLE_NUMBER, Type.I32, key, level(partials)));
  }

  Sym variable(Sym partials, Value number, Value value) {
    return Sym.of(cx.out.apply(Op.VARIABLE, value, number, level(partials)));
  }

  private Value level(Sym partials) {
    return Constant.of(open.lastIndexOf(partials));
  }

  private Sym call(Sym partials, String name, String type, Value... arguments) {
    if (!cx.out.reachable()) return Sym.NULL;
    List<Sym> all = new ArrayList<>(List.of(partials));
    Arrays.stream(arguments).map(Sym::of).forEach(all::add);
    return cx.calls.virtual(Partials.class, name, MethodTypeDesc.ofDescriptor(type), all);
  }
}
