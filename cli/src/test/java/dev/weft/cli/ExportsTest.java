package dev.weft.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Modifier;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The classes that programs can name. */
class ExportsTest {
  private static final Pattern EXPORT = Pattern.compile("exports ([\\w.]+);");
  private static final List<Class<?>> EXPORTED = new ArrayList<>();

  @BeforeAll
  static void findThem() throws IOException, ClassNotFoundException {
    for (String module : "core junit sparse optim tensor image gnn geometry fem".split(" ", -1)) {
      Path sources = Path.of(module, "src/main/java");
      Matcher exports = EXPORT.matcher(Files.readString(sources.resolve("module-info.java")));
      while (exports.find()) addPublicClasses(sources, exports.group(1));
    }
    assertTrue(EXPORTED.contains(dev.weft.Device.class));
  }

  private static void addPublicClasses(Path sources, String exported)
      throws IOException, ClassNotFoundException {
    Path folder = sources.resolve(exported.replace('.', '/'));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "[A-Z]*.java")) {
      for (Path file : files) {
        String name = exported + "." + file.getFileName().toString().replace(".java", "");
        Class<?> type = Class.forName(name, false, ExportsTest.class.getClassLoader());
        if (Modifier.isPublic(type.getModifiers())) EXPORTED.add(type);
      }
    }
  }

  /** Java infers a hidden superclass for a list of two subclasses, and then fails to link. */
  @Test
  void theirSuperclassesArePublic() {
    assertEquals(
        List.of(),
        EXPORTED.stream()
            .filter(type -> type.getSuperclass() != null)
            .filter(type -> !Modifier.isPublic(type.getSuperclass().getModifiers()))
            .toList());
  }

  /** Programs import whole modules, and a name that two of them have is ambiguous. */
  @Test
  void theirNamesAreNeitherEachOthersNorTheJdks() {
    List<String> clashes = new ArrayList<>();
    Map<String, Class<?>> named = new HashMap<>();
    for (Class<?> type : EXPORTED)
      if (named.put(type.getSimpleName(), type) != null) clashes.add(type.getName());
    for (String module : List.of("java.base", "java.desktop")) {
      Module jdk = ModuleLayer.boot().findModule(module).orElseThrow();
      for (ModuleDescriptor.Exports exports : jdk.getDescriptor().exports()) {
        if (exports.isQualified()) continue;
        for (String name : named.keySet()) {
          Class<?> twin = Class.forName(jdk, exports.source() + "." + name);
          if (twin != null && Modifier.isPublic(twin.getModifiers())) clashes.add(twin.getName());
        }
      }
    }
    assertEquals(List.of(), clashes);
  }
}
