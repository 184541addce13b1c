package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Objects: their fields, classes and identity. */
final class References {
  private final Evaluation cx;

  References(Evaluation cx) {
    this.cx = cx;
  }

  static @Nullable Field findField(Class<?> type, String name) {
    Field own = ClassInfo.of(type).declaredField(name);
    if (own != null) return own;
    for (Class<?> parent : Target.parents(type)) {
      Field inherited = findField(parent, name);
      if (inherited != null) return inherited;
    }
    return null;
  }

  static Sym defaultValue(Class<?> type) {
    return type.isPrimitive() ? Sym.of(Constant.zero(Type.of(type))) : Sym.NULL;
  }

  static Sym box(Class<?> primitive, Sym value) {
    return new Sym.Instance(
        new Sym.Shape(MethodType.methodType(primitive).wrap().returnType(), null), List.of(value));
  }

  Sym unbox(Sym box) {
    return cx.forEachOption(
        nonNull(box),
        option ->
            option instanceof Sym.Null
                ? option
                : get(option, ClassInfo.of(Sym.classOf(option)).fields.getFirst()));
  }

  Sym.Cell allocate(Class<?> type) {
    List<Sym> fields = new ArrayList<>();
    for (Field field : ClassInfo.of(type).fields) fields.add(defaultValue(field.getType()));
    return allocate(type, fields);
  }

  Sym.Cell allocate(Class<?> type, List<Sym> fields) {
    Sym.Cell cell = new Sym.Cell(type, cx.births++);
    cx.heap = cx.heap.with(cell, fields);
    return cell;
  }

  /** Turns a constructed object into a value, if its identity cannot matter. */
  Sym freeze(Sym.Cell cell) {
    if (cell.stored || !cx.out.reachable() || !ClassInfo.of(cell.type).isImmutable()) return cell;
    Sym.Instance instance = new Sym.Instance(new Sym.Shape(cell.type, null), cx.heap.fields(cell));
    cx.heap = cx.heap.without(cell);
    return instance;
  }

  Sym getStatic(Field field) {
    if (field.getDeclaringClass() == System.class && field.getType() == PrintStream.class)
      return Messages.console(field.getName().equals("err"));
    if (field.getName().equals("$assertionsDisabled")
        && ClassInfo.of(field.getDeclaringClass()).isJdk()) return Sym.of(true);
    return cx.capture.staticField(field);
  }

  Sym get(Sym holder, Field field) {
    return cx.forEachOption(
        nonNull(holder),
        option ->
            switch (option) {
              case Sym.Host host -> cx.capture.field(host, field, () -> nameOf(host, field));
              case Sym.Cell cell -> cx.heap.fields(cell).get(indexOf(field));
              case Sym.Instance instance when instance.shape().detail() == null ->
                  instance.fields().get(indexOf(field));
              case Sym.Null _ -> option;
              default ->
                  throw cx.error(
                      "A kernel cannot read " + Capture.describe(field),
                      "Read it before the launch");
            });
  }

  /** Names the generated code's parameters after the user's variables, not Weft's fields. */
  private static String nameOf(Sym.Host holder, Field field) {
    boolean plumbing =
        !field.getType().isPrimitive() && ClassInfo.of(field.getDeclaringClass()).isTransparent();
    return plumbing ? holder.name : holder.name + "_" + field.getName();
  }

  void put(Sym holder, Field field, Sym value) {
    cx.forEachOption(
        nonNull(holder),
        option -> {
          if (option instanceof Sym.Cell cell) cx.heap = cx.heap.with(cell, indexOf(field), value);
          else if (cx.out.reachable())
            throw cx.error(
                "A kernel cannot assign " + Capture.describe(field) + " of a captured object",
                "Write the result to an array");
          return Sym.NULL;
        });
  }

  private static int indexOf(Field field) {
    return ClassInfo.of(field.getDeclaringClass()).fields.indexOf(field);
  }

  /** Faults if the reference is null, and gives its other options. */
  Sym nonNull(Sym reference) {
    if (isOneObject(reference)) return reference;
    return narrow(
        reference,
        option -> !(option instanceof Sym.Null),
        NullPointerException.class,
        "The kernel used a null reference");
  }

  Sym cast(Sym reference, Class<?> type) {
    if (reference instanceof Sym.Poison || (isOneObject(reference) && isA(reference, type)))
      return reference;
    return narrow(
        reference,
        option -> option instanceof Sym.Null || isA(option, type),
        ClassCastException.class,
        "The kernel cast an object that is not a " + type.getName());
  }

  /** A value for an array of this component type, which its declared type need not show. */
  Sym storable(Sym reference, Class<?> type) {
    if (type == Object.class) return reference;
    return narrow(
        reference,
        option -> option instanceof Sym.Null || isA(option, type),
        ArrayStoreException.class,
        "The kernel stored an object that is not a " + type.getName());
  }

  private Sym narrow(
      Sym reference, Predicate<Sym> allowed, Class<? extends Throwable> fault, String message) {
    if (!(cx.usable(reference) instanceof Sym.Choice) && allowed.test(reference)) return reference;
    Map<Object, Sym> options = new LinkedHashMap<>(Sym.options(reference));
    options.values().removeIf(allowed.negate());
    if (cx.checked() || options.isEmpty())
      cx.out.exitIf(holds(reference, allowed.negate()), () -> cx.messages.raise(fault, message));
    if (options.size() > 1) return new Sym.Choice(((Sym.Choice) reference).tag(), options);
    return options.isEmpty() ? Sym.NULL : options.values().iterator().next();
  }

  private static boolean isOneObject(Sym value) {
    return value instanceof Sym.Instance || value instanceof Sym.Host || value instanceof Sym.Cell;
  }

  private static boolean isA(Sym object, Class<?> type) {
    return type.isAssignableFrom(Sym.classOf(object))
        || (object instanceof Sym.Instance instance
            && instance.shape().detail() instanceof Lambda lambda
            && lambda.markers().stream().anyMatch(type::isAssignableFrom));
  }

  Value isInstance(Sym reference, Class<?> type) {
    return holds(reference, option -> !(option instanceof Sym.Null) && isA(option, type));
  }

  /** Whether the object that a reference turns out to be passes a test that needs no code. */
  Value holds(Sym reference, Predicate<Sym> test) {
    if (!(cx.usable(reference) instanceof Sym.Choice choice))
      return test.test(reference) ? Constant.TRUE : Constant.FALSE;
    Map<Object, Sym> options = choice.options();
    if (options.values().stream().allMatch(test)) return Constant.TRUE;
    Value result = Constant.FALSE;
    for (Map.Entry<Object, Sym> option : options.entrySet()) {
      if (test.test(option.getValue()))
        result =
            cx.out.apply(Op.OR, result, cx.out.apply(Op.EQ, choice.tag(), cx.tag(option.getKey())));
    }
    return result;
  }

  /** Java's {@code ==}. */
  Value same(Sym a, Sym b) {
    if (!(cx.usable(b) instanceof Sym.Choice)) return holds(a, other -> identical(other, b));
    Value result = Constant.FALSE;
    for (Sym option : Sym.options(cx.usable(b)).values()) {
      Value both =
          cx.out.apply(
              Op.AND,
              holds(a, other -> identical(other, option)),
              holds(b, other -> identical(other, option, true)));
      result = cx.out.apply(Op.OR, result, both);
    }
    return result;
  }

  private boolean identical(Sym a, Sym b) {
    return identical(a, b, false);
  }

  @SuppressWarnings("ReferenceEquality") // One symbol is one object.
  private boolean identical(Sym a, Sym b, boolean optionsOfOneChoice) {
    if (a == b || optionsOfOneChoice) return a == b;
    if (a instanceof Sym.Host x && b instanceof Sym.Host y) return cx.capture.same(x, y);
    boolean dissolved =
        (a instanceof Sym.Instance || b instanceof Sym.Instance)
            && !(a instanceof Sym.Null || b instanceof Sym.Null);
    if (dissolved && Sym.classOf(a) == Sym.classOf(b)) {
      // Objects.equals and its like compare identity only as a shortcut.
      if (cx.frame().code.owner.isJdk() && cx.frame().code.owner.type != Object.class) return false;
      if (cx.frame().code.owner.isDataEquals(cx.frame().code.name)) return false;
      throw cx.error(
          (Sym.classOf(a).isArray() ? "An array of primitives" : "An immutable object")
              + " has no identity inside a kernel, so == cannot compare "
              + Sym.classOf(a).getSimpleName()
              + " objects",
          "Use equals on a record, or compare the fields");
    }
    return false;
  }
}
