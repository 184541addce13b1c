package dev.weft.testing;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Lists the types that a module exports, with the members that other modules can use. */
public final class Signatures {
  private static final int VISIBLE = Modifier.PUBLIC | Modifier.PROTECTED;
  private static final int SHOWN =
      Modifier.PROTECTED | Modifier.STATIC | Modifier.ABSTRACT | Modifier.FINAL;

  private Signatures() {}

  /** The API of the module that holds a class. */
  public static ReleasedApi ofModule(Class<?> sample) throws Exception {
    ModuleDescriptor module =
        ModuleFinder.of(placeOf(sample)).findAll().iterator().next().descriptor();
    return ofPackages(
        sample,
        module.exports().stream()
            .filter(export -> !export.isQualified())
            .map(ModuleDescriptor.Exports::source)
            .toList());
  }

  /** The API of some packages of the jar or the folder that holds a class. */
  public static ReleasedApi ofPackages(Class<?> sample, List<String> packages) throws Exception {
    Path place = placeOf(sample);
    ReleasedApi api = new ReleasedApi();
    try (FileSystem jar = Files.isDirectory(place) ? null : FileSystems.newFileSystem(place)) {
      Path root = jar == null ? place : jar.getPath("/");
      for (String name : packages) {
        for (Class<?> type : classes(root.resolve(name.replace('.', '/')), name)) {
          if (isVisible(type)) api.add(type.getName(), facts(type));
        }
      }
    }
    return api;
  }

  private static Path placeOf(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static List<Class<?>> classes(Path folder, String packageName)
      throws IOException, ClassNotFoundException {
    List<Class<?>> classes = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.class")) {
      for (Path file : files) {
        String name = packageName + "." + file.getFileName().toString().replace(".class", "");
        classes.add(Class.forName(name, false, Signatures.class.getClassLoader()));
      }
    }
    return classes;
  }

  private static boolean isVisible(Class<?> type) {
    return type == null
        || ((type.getModifiers() & VISIBLE) != 0 && isVisible(type.getEnclosingClass()));
  }

  private static List<String> facts(Class<?> type) {
    List<String> facts = new ArrayList<>();
    facts.add(
        ": " + type.toGenericString().replace("public ", "").replace(" " + type.getName(), ""));
    addInherited(type, facts);
    Stream.of(type.getDeclaredConstructors())
        .filter(Signatures::isVisible)
        .forEach(constructor -> facts.add(signature("new", constructor, List.of())));
    return facts.stream()
        .map(fact -> fact.replaceAll("\\b(java|dev|org)(\\.[a-z]+)+\\.", ""))
        .toList();
  }

  /** The members of a hidden supertype count as the type's own. */
  private static void addInherited(Class<?> type, List<String> facts) {
    for (Method method : type.getDeclaredMethods()) {
      if (isVisible(method))
        facts.add(signature(method.getName(), method, List.of(method.getGenericReturnType())));
    }
    for (Field field : type.getDeclaredFields()) {
      if (isVisible(field))
        facts.add(field.getName() + ": " + field.getGenericType().getTypeName() + modifiers(field));
    }
    List<Type> supertypes = new ArrayList<>(List.of(type.getGenericInterfaces()));
    if (type.getGenericSuperclass() != null) supertypes.add(type.getGenericSuperclass());
    for (Type supertype : supertypes) {
      Class<?> raw =
          (Class<?>)
              (supertype instanceof ParameterizedType generic ? generic.getRawType() : supertype);
      if (!isVisible(raw)) addInherited(raw, facts);
      else if (raw != Object.class) facts.add(": extends " + supertype.getTypeName());
    }
  }

  private static boolean isVisible(Member member) {
    return (member.getModifiers() & VISIBLE) != 0 && !member.isSynthetic();
  }

  private static String signature(String name, Executable code, List<Type> result) {
    String variables =
        Stream.of(code.getTypeParameters()).map(Signatures::bounded).collect(joining(", "));
    String parameters = names(Stream.of(code.getGenericParameterTypes()), ", ");
    String thrown = names(Stream.of(code.getGenericExceptionTypes()), ", ");
    return name
        + (variables.isEmpty() ? "" : "<" + variables + ">")
        + "("
        + (code.isVarArgs() ? parameters.replaceAll("\\[]$", "...") : parameters)
        + ")"
        + (result.isEmpty() ? "" : ": " + names(result.stream(), ""))
        + (thrown.isEmpty() ? "" : " throws " + thrown)
        + modifiers(code);
  }

  private static String bounded(TypeVariable<?> variable) {
    String bounds = names(Stream.of(variable.getBounds()).filter(b -> b != Object.class), " & ");
    return variable.getName() + (bounds.isEmpty() ? "" : " extends " + bounds);
  }

  private static String names(Stream<Type> types, String separator) {
    return types.map(Type::getTypeName).collect(joining(separator));
  }

  private static String modifiers(Member member) {
    String words = Modifier.toString(member.getModifiers() & SHOWN);
    return words.isEmpty() ? "" : " [" + words + "]";
  }
}
