package dev.weft.internal.compiler.bytecode;

import dev.weft.internal.lang.Specialized;
import dev.weft.internal.lang.Transparent;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.Attribute;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.BootstrapMethodEntry;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.RuntimeInvisibleAnnotationsAttribute;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.classfile.constantpool.ConstantPool;
import java.lang.classfile.constantpool.DynamicConstantPoolEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A class's file and fields, read once. */
public final class ClassInfo {
  static final String FAST_MATH = "Ldev/weft/FastMath;";
  static final String UNCHECKED = "Ldev/weft/Unchecked;";
  private static final String SPECIALIZED = Specialized.class.descriptorString();

  private static final ClassValue<ClassInfo> CACHE =
      new ClassValue<>() {
        @Override
        protected ClassInfo computeValue(Class<?> type) {
          return new ClassInfo(type);
        }
      };

  public final Class<?> type;

  /** The instance fields, inherited ones first. */
  public final List<Field> fields = new ArrayList<>();

  /** Whether instances are constants in a kernel's shape. */
  public final boolean specialized;

  private final Map<MethodModel, Code> codes = new ConcurrentHashMap<>();
  private volatile @Nullable Parsed parsed;

  // The evaluator asks for these at every call and every read of a field.
  private final Map<String, Class<?>> resolved = new ConcurrentHashMap<>();
  private final Map<String, Field> declared = new HashMap<>();
  private final boolean immutable;
  private volatile @Nullable Boolean transparent;

  private final boolean jdk;
  private volatile boolean initialized;

  /** The methods are by name, and then by descriptor. */
  private record Parsed(
      @Nullable ClassModel model,
      Map<String, Map<String, MethodModel>> methods,
      String sourceFile) {}

  private ClassInfo(Class<?> type) {
    this.type = type;
    jdk = type.getName().startsWith("java.") || type.getClassLoader() == null;
    ClassInfo parent = type.getSuperclass() == null ? null : of(type.getSuperclass());
    if (parent != null) fields.addAll(parent.fields);
    for (Field field : type.getDeclaredFields()) {
      declared.put(field.getName(), field);
      if (!Modifier.isStatic(field.getModifiers())) fields.add(field);
    }
    immutable = fields.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
    specialized =
        type == Enum.class
            || type == String.class
            || type == Class.class
            || (parent != null && parent.specialized)
            || (isWeft() && has(parsed().model, SPECIALIZED));
  }

  public static ClassInfo of(Class<?> type) {
    return CACHE.get(type);
  }

  public boolean isJdk() {
    return jdk;
  }

  private boolean isWeft() {
    return type.getName().startsWith("dev.weft.");
  }

  /** Whether this is the equals of a Kotlin data class, which tries identity as a shortcut. */
  public boolean isDataEquals(String method) {
    return method.equals("equals") && parsed().methods.containsKey("copy$default");
  }

  /** Whether its code takes its caller's checks and line. */
  public boolean isTransparent() {
    Boolean known = transparent;
    if (known == null) {
      known =
          isJdk()
              || type.getName().startsWith("kotlin.")
              || (isWeft() && covers(Transparent.class.descriptorString()));
      transparent = known;
    }
    return known;
  }

  public boolean isImmutable() {
    return immutable;
  }

  public @Nullable Field declaredField(String name) {
    return declared.get(name);
  }

  public boolean isReadable() {
    return parsed().model != null;
  }

  public String sourceFile() {
    return parsed().sourceFile;
  }

  public boolean isSpecialized(Field field) {
    ClassModel model = isWeft() ? parsed().model : null;
    return model != null
        && model.fields().stream()
            .anyMatch(f -> f.fieldName().equalsString(field.getName()) && has(f, SPECIALIZED));
  }

  public @Nullable MethodModel method(String name, MethodTypeDesc descriptor) {
    return method(name, descriptor.descriptorString());
  }

  private @Nullable MethodModel method(String name, String descriptor) {
    Map<String, MethodModel> overloads = parsed().methods.get(name);
    return overloads == null ? null : overloads.get(descriptor);
  }

  /** The method's code, or null if it is native or abstract. */
  public @Nullable Code code(MethodModel method) {
    Code known = codes.get(method);
    if (known != null) return known;
    // The JDK makes a method's labels at their first use too, and a lambda looks into other
    // methods.
    synchronized (this) {
      return method
          .findAttribute(Attributes.code())
          .map(code -> codes.computeIfAbsent(method, _ -> new Code(this, method, code)))
          .orElse(null);
    }
  }

  /** The class that this one means by a descriptor. */
  public Class<?> resolve(ClassDesc descriptor) {
    String text = descriptor.descriptorString();
    Class<?> known = resolved.get(text);
    if (known != null) return known;
    if (descriptor.isArray()) return resolve(descriptor.componentType()).arrayType();
    if (descriptor.isPrimitive()) return Class.forPrimitiveName(descriptor.displayName());
    String name = text.substring(1, text.length() - 1).replace('/', '.');
    try {
      known = Class.forName(name, false, type.getClassLoader());
      resolved.put(text, known);
      return known;
    } catch (ClassNotFoundException e) {
      throw new TypeNotPresentException(name, e);
    }
  }

  /** Whether the annotation is on the method, on the one that holds this lambda, or on a class. */
  boolean covers(MethodModel method, String annotation) {
    if (isJdk()) return false;
    if (has(method, annotation) || covers(annotation)) return true;
    // Kotlin does not mark its lambdas as synthetic.
    if (!method.flags().has(AccessFlag.SYNTHETIC)
        && !method.methodName().stringValue().contains("$lambda$")) return false;
    for (MethodModel annotated : Objects.requireNonNull(parsed().model).methods()) {
      if (has(annotated, annotation) && holdsLambda(annotated, method)) return true;
    }
    return false;
  }

  private boolean covers(String annotation) {
    return has(parsed().model, annotation)
        || (type.getEnclosingClass() != null && of(type.getEnclosingClass()).covers(annotation));
  }

  private boolean holdsLambda(MethodModel outer, MethodModel lambda) {
    for (CodeElement element : outer.code().map(CodeModel::elementList).orElse(List.of())) {
      if (!(element instanceof InvokeDynamicInstruction site)) continue;
      for (ConstantDesc argument : site.bootstrapArgs()) {
        if (!(argument instanceof DirectMethodHandleDesc handle)
            || !handle.methodName().contains("lambda$")) continue;
        MethodModel inner = method(handle.methodName(), handle.lookupDescriptor());
        if (inner != null && (inner.equals(lambda) || holdsLambda(inner, lambda))) return true;
      }
    }
    return false;
  }

  /** Runs its static initializer, as the JVM would before a static method or a constructor. */
  public void initialize() {
    if (initialized) return;
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
      initialized = true;
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  public static boolean has(@Nullable AttributedElement element, String annotation) {
    return element != null && annotation(element, annotation).isPresent();
  }

  /** Annotations are read from the file, as reflection's first use of one is slow. */
  public static Optional<Annotation> annotation(AttributedElement element, String descriptor) {
    for (Attribute<?> attribute : element.attributes()) {
      List<Annotation> all = List.of();
      if (attribute instanceof RuntimeInvisibleAnnotationsAttribute found)
        all = found.annotations();
      // Kotlin makes visible what has Java's default retention.
      if (attribute instanceof RuntimeVisibleAnnotationsAttribute found) all = found.annotations();
      for (Annotation each : all) {
        if (each.className().equalsString(descriptor)) return Optional.of(each);
      }
    }
    return Optional.empty();
  }

  private Parsed parsed() {
    Parsed known = parsed;
    if (known != null) return known;
    synchronized (this) {
      if (parsed == null) parsed = parse();
      return parsed;
    }
  }

  private Parsed parse() {
    try (InputStream in =
        type.isHidden() || type.isArray()
            ? null
            : type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      if (in == null) return new Parsed(null, Map.of(), type.getName());
      ClassModel model = ClassFile.of().parse(in.readAllBytes());
      readConstants(model.constantPool());
      Map<String, Map<String, MethodModel>> methods = new HashMap<>();
      for (MethodModel method : model.methods())
        methods
            .computeIfAbsent(method.methodName().stringValue(), _ -> new HashMap<>(2))
            .put(method.methodType().stringValue(), method);
      return new Parsed(
          model,
          methods,
          model
              .findAttribute(Attributes.sourceFile())
              .map(file -> file.sourceFile().stringValue())
              .orElse(type.getName()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The JDK reads these at their first use, in a way that is unsafe once threads share the model.
   */
  private static void readConstants(ConstantPool pool) {
    for (PoolEntry entry : pool) {
      if (entry instanceof Utf8Entry text) {
        String _ = text.stringValue();
      } else if (entry instanceof DynamicConstantPoolEntry dynamic) {
        BootstrapMethodEntry _ = dynamic.bootstrap();
      }
    }
  }
}
