package dev.weft.internal.backend.simd;

import dev.weft.internal.compiler.lanes.Refusal;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The Vector API, by reflection, since Weft must also compile and run without its module. */
public final class VectorApi {
  private static final String MODULE = "jdk.incubator.vector";
  public static final String REMEDY = "Java needs the option --add-modules " + MODULE;

  private static final Map<List<Object>, Method> METHODS = new ConcurrentHashMap<>();

  private VectorApi() {}

  /** Whether the JVM has the module, or lets it be loaded later. Asking loads nothing. */
  public static boolean isAvailable() {
    return isResolved()
        || Object.class.getModule().isExported("jdk.internal.module", VectorApi.class.getModule());
  }

  /** The width of this CPU's vectors. */
  public static synchronized int bits() {
    if (!isAvailable()) throw new Refusal(REMEDY);
    try {
      // The launcher's way. The option would print a warning and slow every command's start.
      if (!isResolved())
        Class.forName("jdk.internal.module.Modules")
            .getMethod("loadModule", String.class)
            .invoke(null, MODULE);
      Class<?> shape = type("VectorShape");
      VectorApi.class.getModule().addReads(shape.getModule());
      return (int)
          shape.getMethod("vectorBitSize").invoke(shape.getMethod("preferredShape").invoke(null));
    } catch (ReflectiveOperationException e) {
      throw unusable(e);
    }
  }

  private static boolean isResolved() {
    return ModuleLayer.boot().findModule(MODULE).isPresent();
  }

  static Class<?> type(String name) {
    try {
      return Class.forName(MODULE + "." + name);
    } catch (ClassNotFoundException e) {
      throw unusable(e);
    }
  }

  static Operand field(Class<?> owner, String name) {
    try {
      return new Operand.Static(owner.getField(name));
    } catch (NoSuchFieldException e) {
      throw unusable(e);
    }
  }

  /** The method of {@code owner} that takes these inputs, the receiver among them. */
  static Method method(Class<?> owner, String name, List<Operand> inputs) {
    List<Class<?>> given = inputs.stream().<Class<?>>map(Operand::javaType).toList();
    return METHODS.computeIfAbsent(
        List.of(owner, name, given),
        key ->
            Stream.of(owner.getMethods())
                .filter(method -> method.getName().equals(name) && !method.isBridge())
                .filter(method -> takes(method, given))
                .findFirst()
                .orElseThrow(() -> unusable(key)));
  }

  private static boolean takes(Method method, List<Class<?>> given) {
    List<Class<?>> wanted = new ArrayList<>(List.of(method.getParameterTypes()));
    if (!Modifier.isStatic(method.getModifiers())) wanted.addFirst(method.getDeclaringClass());
    return wanted.size() == given.size()
        && IntStream.range(0, given.size())
            .allMatch(i -> wanted.get(i).isAssignableFrom(given.get(i)));
  }

  private static Refusal unusable(Object cause) {
    return new Refusal("this JVM's Vector API is not the one that Weft knows: " + cause);
  }
}
