package dev.weft.cli;

import static java.util.stream.Collectors.joining;

import dev.weft.cli.console.Environment;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * A tiny checkout with the real launcher. Its Maven is a mock, which counts builds and hands out a
 * jar that points at the classes under test.
 */
final class Checkout {
  private static final List<String> TOOLS =
      List.of(
          "bash",
          "cat",
          "cksum",
          "cp",
          "dirname",
          "find",
          "flock",
          "mkdir",
          "mv",
          "perl",
          "readlink",
          "rm",
          "sort",
          "tr");

  final Path launcher;
  final Path source;
  final Path maven;
  private final Path folder;

  Checkout(Path folder) throws IOException {
    this.folder = folder;
    Path root = folder.resolve("a checkout");
    launcher = script(root.resolve("weft"), Files.readString(Environment.inCheckout("weft")));
    source = write(root.resolve("cli/src/main/java/A.java"), "class A {}");
    write(root.resolve("pom.xml"), "");
    write(root.resolve("cli/pom.xml"), "");
    write(folder.resolve("builds"), "");
    maven =
        script(
            folder.resolve("bin/mvn"),
            """
            #!/usr/bin/env bash
            (IFS="|"; echo "$*") >> ../builds
            echo "Maven's output"
            cat > /dev/null
            [[ ! -e cli/src/main/java/Broken.java ]] || exit 1
            for pom in */pom.xml; do mkdir -p "${pom%pom.xml}target"; done
            cp ../program.jar cli/target/weft-cli.jar
            cp ../program.jar cli/target/weft-cli-tests.jar
            """);
    writeJar(folder.resolve("program.jar"));
    for (String tool : TOOLS) provide(tool);
  }

  /** A command in the folder around the checkout, with only the mock Maven on its path. */
  ProcessBuilder command(Path launcher, String... arguments) {
    ProcessBuilder command = new ProcessBuilder(launcher.toString()).directory(folder.toFile());
    command.command().addAll(List.of(arguments));
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(name -> name.startsWith("WEFT_") || name.contains("JAVA_"));
    environment.put("PATH", folder.resolve("bin").toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("WEFT_DEVICE", "cpu");
    environment.put("WEFT_START_CACHE", "off");
    return command;
  }

  Result weft(String... arguments) throws Exception {
    return Result.of(command(launcher, arguments), "");
  }

  Result weftWith(String variable, String value, String... arguments) throws Exception {
    ProcessBuilder command = command(launcher, arguments);
    command.environment().put(variable, value);
    return Result.of(command, "");
  }

  /** Maven's arguments, for each time that it ran. */
  List<String> builds() throws IOException {
    return Files.readAllLines(folder.resolve("builds"));
  }

  /** A JDK whose {@code java} only prints its version. */
  Path mockJdk(String version) throws IOException {
    Path home = folder.resolve("jdk-" + version);
    write(home.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
    script(home.resolve("bin/java"), "#!/usr/bin/env bash\necho " + version + "\n");
    script(home.resolve("bin/javac"), "");
    return home;
  }

  private void provide(String tool) throws IOException {
    for (String place : System.getenv("PATH").split(File.pathSeparator, -1)) {
      if (Files.isExecutable(Path.of(place, tool))) {
        script(
            folder.resolve("bin/" + tool),
            "#!/bin/sh\nexec '" + Path.of(place, tool) + "' \"$@\"\n");
        return;
      }
    }
  }

  private static void writeJar(Path jar) throws IOException {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toUri().toString())
            .collect(joining(" "));
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }

  private static Path script(Path file, String text) throws IOException {
    return Files.setPosixFilePermissions(
        write(file, text), PosixFilePermissions.fromString("rwx------"));
  }

  private static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
