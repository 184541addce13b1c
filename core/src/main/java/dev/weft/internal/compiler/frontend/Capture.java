package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.frontend.Sym.Host;
import dev.weft.internal.compiler.frontend.Sym.Host.Stability;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.HostExpression;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Words;
import dev.weft.internal.lang.Memory;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads host objects for the evaluator, on demand. Primitives become launch arguments; classes,
 * nulls and constants become the kernel's shape.
 */
final class Capture {
  /** Larger static arrays are copied at each launch like captured ones. */
  private static final int MAX_TABLE_BYTES = 16 << 10;

  private static final Object NULL = new Object();
  private static final Object ANY = new Object();

  final List<Probe.Answered> shape = new ArrayList<>();
  final Set<Class<?>> classes = new HashSet<>();
  final Map<Buffer, Integer> bufferSlots = new HashMap<>();

  /** The Java arrays whose contents are part of the code. */
  final List<Object> tables = new ArrayList<>();

  final Host root;

  /** Whether it has read something that the program could assign after a launch. */
  boolean readsVariables;

  /** The kernel's current line, for errors. */
  Supplier<SourceLine> line = () -> SourceLine.NONE;

  private final Bindings bindings;
  private final @Nullable Transcript transcript;
  private final Map<Host, Integer> slots = new HashMap<>();
  private final IdentityHashMap<Object, Host> constants = new IdentityHashMap<>();
  private final Map<List<Object>, Sym> answers = new HashMap<>();
  private int slotCount = 1;
  private int wordCount = LaunchWords.FIRST_CAPTURED;

  private interface Reader {
    @Nullable Object read(Object holder) throws IllegalAccessException;
  }

  private interface WordReader {
    long read(Object holder) throws IllegalAccessException;
  }

  /** Reads a reference. The answer is its class, or the object itself if that is a constant. */
  private record ReferenceProbe(int from, int to, Reader reader) implements Probe {
    @Override
    public Object read(Bindings bindings) throws IllegalAccessException {
      return answerFor(fetch(bindings));
    }

    @Override
    public boolean gives(Object answer, Bindings bindings) throws IllegalAccessException {
      Object value = fetch(bindings);
      return answer instanceof Class<?> type
          ? value != null && value.getClass() == type
          : answer.equals(answerFor(value));
    }

    private @Nullable Object fetch(Bindings bindings) throws IllegalAccessException {
      Object value = reader.read(bindings.object(from));
      bindings.setObject(to, value);
      return value;
    }

    private static Object answerFor(@Nullable Object value) {
      if (value == null) return NULL;
      Class<?> type = value.getClass();
      if (!ClassInfo.of(type).specialized) return type;
      return type == Class.class ? List.of(value) : value;
    }
  }

  Capture(Bindings bindings, @Nullable Transcript transcript) {
    this.transcript = transcript;
    this.bindings = bindings;
    root = new Host(bindings.object(0), "body", Stability.CLASS);
    slots.put(root, 0);
  }

  /** Notes that the kernel depends on a class's code. */
  void uses(Class<?> type) {
    if (transcript != null) transcript.uses(type);
  }

  /** Every way in which the evaluator learns something of the host goes through here. */
  private Sym noted(Supplier<Sym> answer, Object... question) {
    return transcript == null ? answer.get() : transcript.note(answer, question);
  }

  @Nullable Host knownConstant(Object object) {
    return constants.get(object);
  }

  Buffer bufferAt(int word) {
    for (Buffer buffer : bufferSlots.keySet()) {
      if (buffer.argument() == word) return buffer;
    }
    throw new IllegalArgumentException("No buffer has the word " + word);
  }

  /** An object that is the same at every launch. */
  private Sym constant(@Nullable Object object, String name, Stability stability) {
    if (object == null) return Sym.NULL;
    noteClasses(object);
    // An enum's own fields can be mutable arrays.
    boolean deep =
        !(object instanceof Enum)
            && (stability == Stability.DEEP || ClassInfo.of(object.getClass()).specialized);
    return constants.computeIfAbsent(
        object instanceof String text ? text.intern() : object,
        key -> new Host(key, name, deep ? Stability.DEEP : Stability.IDENTITY));
  }

  private void noteClasses(Object object) {
    classes.add(object instanceof Class<?> type ? type : object.getClass());
    // Such as the type of a record's arrays, which refers to the record's class.
    ClassInfo info = ClassInfo.of(object.getClass());
    if (!info.specialized || info.isJdk() || object instanceof Enum) return;
    for (Field field : info.fields) {
      if (field.getType() == Class.class && get(open(field), object) instanceof Class<?> type)
        classes.add(type);
    }
  }

  Sym literal(@Nullable Object object) {
    if (object instanceof Class<?> type) return noted(() -> deep(type), "type", type.getName());
    if (object instanceof String text) return noted(() -> deep(text), "text", text);
    if (transcript != null) transcript.giveUp();
    return deep(object);
  }

  private Sym deep(@Nullable Object object) {
    return constant(object, "constant", Stability.DEEP);
  }

  /** Calls a method now, with constants. */
  Sym call(Method method, List<Sym> arguments) {
    List<Object> question = new ArrayList<>();
    Collections.addAll(
        question,
        "call",
        method.getDeclaringClass().getName(),
        method.getName(),
        MethodType.methodType(void.class, method.getParameterTypes()).descriptorString());
    question.addAll(arguments);
    return noted(() -> invoke(open(method), arguments), question.toArray());
  }

  /** What {@link #call} throws for a method that fails. */
  static final class CallFailed extends RuntimeException {
    private static final long serialVersionUID = 1;

    CallFailed(ReflectiveOperationException failure) {
      super(Objects.requireNonNullElse(failure.getCause(), failure));
    }
  }

  private Sym invoke(Method method, List<Sym> arguments) {
    int receivers = arguments.size() - method.getParameterCount();
    List<HostExpression> values = new ArrayList<>();
    for (Sym argument : arguments) {
      values.add(
          new HostExpression.Literal(
              argument instanceof Sym.Scalar(Constant known)
                  ? Words.box(method.getParameterTypes()[values.size() - receivers], known.bits())
                  : argument instanceof Host host ? host.object : null));
    }
    try {
      Object result = new HostExpression.Call(method, values).evaluate(new long[0]);
      return result != null && method.getReturnType().isPrimitive()
          ? Sym.of(Constant.ofBox(result))
          : deep(result);
    } catch (ReflectiveOperationException e) {
      throw new CallFailed(e);
    }
  }

  Sym staticField(Field field) {
    uses(field.getDeclaringClass());
    return noted(
        () -> readStatic(field), "static", field.getDeclaringClass().getName(), field.getName());
  }

  private Sym readStatic(Field field) {
    if (!Modifier.isFinal(field.getModifiers())) {
      // In jshell every top-level variable is such a field, so there it counts as captured.
      if (field.getDeclaringClass().getName().startsWith("REPL.$JShell$"))
        return once(
            field,
            "variable",
            () -> readField(new Host(field, "jshell", Stability.CLASS), field, field.getName()));
      throw error(
          "The static field "
              + describe(field)
              + " is not final, and a kernel cannot share mutable statics",
          "Copy it to a local variable before the launch, or make it final");
    }
    return known(get(open(field), null), field.getType(), field.getName(), Stability.IDENTITY);
  }

  Sym field(Host holder, Field field, String name) {
    return field(holder, field, () -> name);
  }

  Sym field(Host holder, Field field, Supplier<String> name) {
    return once(
        holder,
        field,
        () -> {
          String given = name.get();
          String declaring = Transcript.nameOf(field.getDeclaringClass());
          return noted(
              () -> readField(holder, field, given),
              "field",
              holder,
              declaring,
              field.getName(),
              given);
        });
  }

  @SuppressWarnings("EnumOrdinal") // It is the kernel that reads the ordinal.
  private Sym readField(Host holder, Field field, String name) {
    Class<?> declaring = field.getDeclaringClass();
    if (declaring == Enum.class && holder.object instanceof Enum<?> constant) {
      return switch (field.getName()) {
        case "ordinal" -> Sym.of(constant.ordinal());
        case "hash" -> Sym.of(constant.hashCode());
        default -> deep(constant.name());
      };
    }
    if (Words.primitive(declaring).isPrimitive()) {
      return holder.isConstant()
          ? Sym.of(Constant.ofBox(holder.object))
          : word(slot(holder), Type.of(field.getType()), holder.name, Words::of);
    }
    open(field);
    if (holder.stability == Stability.DEEP
        || (holder.isConstant() && Modifier.isFinal(field.getModifiers()))) {
      return known(get(field, holder.object), field.getType(), name, holder.stability);
    }
    readsVariables |= !Modifier.isFinal(field.getModifiers());
    if (ClassInfo.of(declaring).isSpecialized(field)) {
      int from = slot(holder);
      Object value = ask(b -> Objects.requireNonNullElse(field.get(b.object(from)), NULL));
      return known(value == NULL ? null : value, field.getType(), name, Stability.DEEP);
    }
    if (!field.getType().isPrimitive()) return reference(holder, name, field::get);
    WordReader reader =
        switch (field.getType().descriptorString()) {
          case "F" -> object -> Float.floatToRawIntBits(field.getFloat(object));
          case "D" -> object -> Double.doubleToRawLongBits(field.getDouble(object));
          case "Z" -> object -> field.getBoolean(object) ? 1 : 0;
          default -> field::getLong;
        };
    return word(slot(holder), Type.of(field.getType()), name, reader);
  }

  /** The length of an array of objects, which is part of the shape. */
  int length(Host array) {
    int length = Array.getLength(array.object);
    Sym _ =
        noted(
            () -> {
              if (!array.isConstant()) guardOnce(array, "length", Array::getLength);
              return Sym.of(length);
            },
            "length",
            array);
    return length;
  }

  Sym element(Host array, int index) {
    return noted(() -> readElement(array, index), "element", array, index);
  }

  private Sym readElement(Host array, int index) {
    String name = array.name + index;
    if (array.stability == Stability.DEEP)
      return constant(((Object[]) array.object)[index], name, Stability.DEEP);
    readsVariables = true;
    return once(array, index, () -> reference(array, name, holder -> ((Object[]) holder)[index]));
  }

  /** Whether two host objects are one. */
  @SuppressWarnings("ReferenceEquality") // It is the kernel's own == that is being answered.
  boolean same(Host a, Host b) {
    if (a.equals(b) || (a.isConstant() && b.isConstant())) return a.equals(b);
    Supplier<Sym> compared =
        () -> {
          int first = slot(a);
          int second = slot(b);
          return Sym.of((boolean) ask(at -> at.object(first) == at.object(second)));
        };
    return once(a, b, () -> noted(compared, "same", a, b)).equals(Sym.of(true));
  }

  /** An immutable object, a pointer or an array of primitives, as the kernel would have made it. */
  Sym.Instance expand(Host host) {
    return (Sym.Instance) once(host, "fields", () -> noted(() -> readAll(host), "expand", host));
  }

  private Sym readAll(Host host) {
    Class<?> type = host.object.getClass();
    if (type == Memory.class) return Buffers.pointer(globalBuffer(host), Constant.of(0L));
    if (type.isArray()) return primitiveArray(host);
    List<Sym> fields = new ArrayList<>();
    for (Field field : ClassInfo.of(type).fields)
      fields.add(field(host, field, host.name + "_" + field.getName()));
    return new Sym.Instance(new Sym.Shape(type, null), fields);
  }

  /**
   * Makes it part of the shape whether a buffer allows the widest loads. Gives the low bits of its
   * address, which are a launch argument unless they are zero.
   */
  Value alignment(Buffer buffer) {
    Integer slot = bufferSlots.get(buffer);
    if (slot == null) return Constant.of(0L);
    Supplier<Sym> read = () -> noted(() -> lowBits(buffer, slot), "alignment", buffer.argument());
    return ((Sym.Scalar) once(buffer, "alignment", read)).value();
  }

  private Sym lowBits(Buffer buffer, int slot) {
    if (!(boolean) ask(b -> ((Memory) b.object(slot)).isAligned(Buffer.ALIGNMENT)))
      return word(
          slot, Type.I64, buffer.name() + "_address", memory -> ((Memory) memory).address());
    buffer.markAligned();
    return Sym.of(Constant.of(0L));
  }

  private Sym primitiveArray(Host array) {
    Class<?> type = array.object.getClass();
    int length = Array.getLength(array.object);
    if (array.isConstant()
        && (long) length * Element.of(type.componentType()).bytes() <= MAX_TABLE_BYTES) {
      // Java cannot promise that a table stays as it is, so its contents are part of the shape.
      if (array.stability != Stability.DEEP) guardOnce(array, "contents", JavaArrays::contents);
      tables.add(array.object);
      return Buffers.array(
          type,
          Buffer.table(array.name, JavaArrays.contents(array.object).array()),
          Sym.of(length));
    }
    return Buffers.array(
        type,
        globalBuffer(array),
        word(slot(array), Type.I32, array.name + "_length", Array::getLength));
  }

  private Buffer globalBuffer(Host host) {
    Buffer buffer = Buffer.global(host.name, wordCount++);
    bufferSlots.put(buffer, slot(host));
    return buffer;
  }

  private Sym known(@Nullable Object value, Class<?> declared, String name, Stability stability) {
    return declared.isPrimitive()
        ? Sym.of(Constant.ofBox(Objects.requireNonNull(value)))
        : constant(value, name, stability);
  }

  private Sym word(int from, Type type, String name, WordReader reader) {
    int index = wordCount++;
    ask(
        b -> {
          b.setWord(index, reader.read(b.object(from)));
          return ANY;
        });
    return Sym.of(new Value.Argument(type, index, name));
  }

  private Sym reference(Host holder, String name, Reader reader) {
    int from = slot(holder);
    int to = slotCount++;
    Object answer = ask(new ReferenceProbe(from, to, reader));
    if (answer == NULL) return Sym.NULL;
    if (!(answer instanceof Class)) return constant(bindings.object(to), name, Stability.IDENTITY);
    Host host = new Host(bindings.object(to), name, Stability.CLASS);
    classes.add(host.object.getClass());
    slots.put(host, to);
    return host;
  }

  private int slot(Host host) {
    Integer known = slots.get(host);
    if (known != null) return known;
    int slot = slotCount++;
    Object constant = host.object;
    ask(
        b -> {
          b.setObject(slot, constant);
          return ANY;
        });
    slots.put(host, slot);
    return slot;
  }

  private void guardOnce(Host host, String property, UnaryOperator<Object> reader) {
    once(
        host,
        property,
        () -> {
          int from = slot(host);
          ask(b -> reader.apply(b.object(from)));
          return Sym.NULL;
        });
  }

  private Sym once(Object subject, Object question, Supplier<Sym> answer) {
    List<Object> key = List.of(subject, question);
    Sym known = answers.get(key);
    if (known == null) {
      known = answer.get();
      answers.put(key, known);
    }
    return known;
  }

  private Object ask(Probe probe) {
    try {
      Object answer = probe.read(bindings);
      shape.add(new Probe.Answered(probe, answer));
      return answer;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static @Nullable Object get(Field field, @Nullable Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  <M extends AccessibleObject & Member> M open(M member) {
    if (member.trySetAccessible()) return member;
    Class<?> type = member.getDeclaringClass();
    if (ClassInfo.of(type).isJdk())
      throw error(
          "A kernel cannot look inside " + type.getName(),
          type.getName().startsWith("java.lang.FdLibm")
              ? "Use Math in place of StrictMath"
              : "Pass its contents as primitives, records or arrays");
    Module weft = Capture.class.getModule();
    throw error(
        "Weft cannot read "
            + type.getNestHost().getName()
            + ", as "
            + type.getModule()
            + " does not open its package",
        "Add `opens "
            + type.getPackageName()
            + (weft.isNamed() ? " to " + weft.getName() : "")
            + ";` to module-info.java");
  }

  static String describe(Field field) {
    return field.getDeclaringClass().getSimpleName() + "." + field.getName();
  }

  private CompileError error(String problem, String remedy) {
    return new CompileError(line.get(), problem, remedy);
  }
}
