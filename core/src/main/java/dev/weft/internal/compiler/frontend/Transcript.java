package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that the evaluator has asked about the host, with the answers, as text. The evaluator is
 * deterministic. So wherever the same questions get the same answers, it would write the same IR,
 * and asking them is far less work than evaluating.
 */
public final class Transcript {
  /** A question's kind and its arguments, and its answer. */
  public record Entry(List<String> question, String answer) {}

  private static final ClassLoader LOADER = Transcript.class.getClassLoader();

  private final Function<Class<?>, @Nullable String> versions;
  private final List<Entry> entries = new ArrayList<>();
  private final Set<List<String>> asked = new HashSet<>();
  private final Set<Class<?>> used = new HashSet<>();
  private final List<Sym.Host> hosts = new ArrayList<>();
  private final Map<Sym.Host, String> numbers = new HashMap<>();
  private final Capture capture;
  private boolean isComplete = true;

  /** A question that another asks on the way is covered by that one's answer. */
  private boolean isAnswering;

  /**
   * Starts one for a launch.
   *
   * @param versions gives a text that changes with a class's code, or null if it knows none
   */
  public Transcript(Bindings bindings, Function<Class<?>, @Nullable String> versions) {
    this.versions = versions;
    capture = new Capture(bindings, this);
    entries.add(0, new Entry(List.of("body"), describe(capture.root)));
  }

  Capture capture() {
    return capture;
  }

  public List<Entry> entries() {
    return entries;
  }

  /** False if something could not be put into words, so that it must not be stored. */
  public boolean isComplete() {
    return isComplete;
  }

  /** The number of a constant that the evaluator has met, or -1. */
  public int numberOf(Object constant) {
    Sym.Host host = capture.knownConstant(constant);
    return host == null || !numbers.containsKey(host) ? -1 : Integer.parseInt(name(host));
  }

  public Object object(int number) {
    return hosts.get(number).object;
  }

  /** Asks an earlier transcript's question of this launch, which adds an entry. */
  public void ask(List<String> question) throws ReflectiveOperationException {
    String first = question.get(1);
    switch (question.getFirst()) {
      case "class" -> uses(classNamed(first));
      case "text" -> capture.literal(first);
      case "type" -> capture.literal(classNamed(first));
      case "static" -> capture.staticField(field(classNamed(first), first, question.get(2)));
      case "field" -> {
        Sym.Host holder = host(first);
        capture.field(
            holder,
            field(holder.object.getClass(), question.get(2), question.get(3)),
            question.get(4));
      }
      case "length" -> capture.length(host(first));
      case "element" -> capture.element(host(first), Integer.parseInt(question.get(2)));
      case "same" -> capture.same(host(first), host(question.get(2)));
      case "expand" -> capture.expand(host(first));
      case "alignment" -> capture.alignment(capture.bufferAt(Integer.parseInt(first)));
      case "call" -> {
        List<Sym> arguments = new ArrayList<>();
        for (String argument : question.subList(4, question.size()))
          arguments.add(symbol(argument));
        MethodTypeDesc type = MethodTypeDesc.ofDescriptor(question.get(3));
        capture.call((Method) Calls.reflect(classNamed(first), question.get(2), type), arguments);
      }
      default -> throw new IllegalArgumentException("An unknown question: " + question);
    }
  }

  /** Notes that the result depends on a class's code, and on what that inherits. */
  void uses(Class<?> type) {
    if (type.isArray()) uses(type.componentType());
    if (type.isArray() || type.getClassLoader() == null || !used.add(type)) return;
    // Names could mean other classes in another loader.
    String version = type.getClassLoader().equals(LOADER) ? versions.apply(type) : null;
    if (version == null) isComplete = false;
    else if (!type.isHidden()) entries.add(new Entry(List.of("class", type.getName()), version));
    if (type.isHidden()) uses(type.getNestHost());
    for (Class<?> parent : Target.parents(type)) uses(parent);
  }

  /** Gives the answer, and notes it. Hosts, fields and so on in the question become text. */
  Sym note(Supplier<Sym> answer, Object... question) {
    if (isAnswering || !isComplete) return answer.get();
    isAnswering = true;
    Sym result;
    try {
      result = answer.get();
    } catch (RuntimeException | Error e) {
      isComplete = false;
      throw e;
    } finally {
      isAnswering = false;
    }
    List<String> words = new ArrayList<>();
    for (Object part : question)
      words.add(part instanceof Sym value ? name(value) : part.toString());
    if (asked.add(words)) {
      // Ahead of the classes that the answer brings in, which are then noted without being asked.
      int place = entries.size();
      entries.add(place, new Entry(words, describe(result)));
    }
    return result;
  }

  void giveUp() {
    isComplete = false;
  }

  /** A hidden class has another name in each run. */
  public static String nameOf(Class<?> type) {
    return type.isHidden() ? "hidden in " + type.getNestHost().getName() : type.getName();
  }

  private String name(Sym value) {
    if (value instanceof Sym.Scalar(Constant known)) return known.type() + ":" + known.bits();
    String number = value instanceof Sym.Null ? "null" : numbers.get(value);
    isComplete &= number != null;
    return String.valueOf(number);
  }

  private Sym symbol(String name) {
    int colon = name.indexOf(':');
    if (colon < 0) return name.equals("null") ? Sym.NULL : host(name);
    Type type = Type.valueOf(name.substring(0, colon));
    return Sym.of(new Constant(type, Long.parseLong(name.substring(colon + 1))));
  }

  private Sym.Host host(String number) {
    return hosts.get(Integer.parseInt(number));
  }

  private String describe(Sym value) {
    StringBuilder text = new StringBuilder();
    if (value instanceof Sym.Scalar(Value.Argument word)) {
      text.append('$').append(word.index()).append(word.type());
    } else if (value instanceof Sym.Instance instance) {
      if (instance.shape().detail() instanceof Buffer buffer)
        text.append('@').append(buffer.argument()).append(Arrays.toString(buffer.contents()));
      for (Sym field : instance.fields()) text.append('(').append(describe(field)).append(')');
    } else if (value instanceof Sym.Host host && !numbers.containsKey(host)) {
      numbers.put(host, Integer.toString(hosts.size()));
      hosts.add(host);
      introduce(host, text.append(host.stability).append(' '));
    } else {
      return name(value);
    }
    return text.toString();
  }

  /** The evaluator looks at these objects without asking. */
  private void introduce(Sym.Host host, StringBuilder text) {
    Object object = host.object;
    Class<?> type = object.getClass();
    uses(type);
    text.append(nameOf(type)).append(' ');
    if (object instanceof Class<?> meant) {
      uses(meant);
      isComplete &= !meant.isHidden();
    }
    if (object instanceof Member member) uses(member.getDeclaringClass());
    if (object instanceof Enum<?> constant) text.append(constant.name());
    else if (object instanceof String || object instanceof Class || object instanceof Member)
      text.append(object);
    else if (type.isHidden()) {
      for (Class<?> implemented : type.getInterfaces())
        text.append(implemented.getName()).append(' ');
      text.append(Lambda.identity(object));
    }
  }

  private static Class<?> classNamed(String name) throws ClassNotFoundException {
    Class<?> primitive = Class.forPrimitiveName(name);
    return primitive != null ? primitive : Class.forName(name, false, LOADER);
  }

  private static Field field(Class<?> start, String declaring, String name) {
    Class<?> type = start;
    while (!nameOf(type).equals(declaring)) type = type.getSuperclass();
    return Objects.requireNonNull(ClassInfo.of(type).declaredField(name));
  }
}
