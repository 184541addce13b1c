package dev.weft;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels in programs that are loaded in other ways than from a class path. */
class HostingTest {
  private static final String KERNEL =
      "int[] x = {20}; dev.weft.Device.of(\"cpu\").forEach(1, i -> x[i] += 22); System.out.println(\"answer \" + x[0]);";

  @TempDir Path folder;

  private String run(String tool, String... arguments) throws IOException, InterruptedException {
    Path program = Path.of(System.getProperty("java.home"), "bin", tool);
    assumeTrue(Tools.has(Files.exists(program), tool), "This runtime has no " + tool);
    Process process =
        new ProcessBuilder(
                Stream.concat(Stream.of(program.toString()), Stream.of(arguments)).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    process.waitFor();
    return output;
  }

  @Test
  void theSourceLauncher() throws Exception {
    Files.writeString(folder.resolve("Hello.java"), "void main() { " + KERNEL + " }");
    String output = run("java", "-cp", Snippets.classPath(), "Hello.java");
    assertTrue(output.contains("answer 42"), output);
  }

  @Test
  void jshell() throws Exception {
    Files.writeString(folder.resolve("hello.jsh"), KERNEL + "\n/exit\n");
    String output = run("jshell", "--class-path", Snippets.classPath(), "hello.jsh");
    assertTrue(output.contains("answer 42"), output);
  }

  @Test
  void aNamedModuleMustOpenItsPackage() throws Exception {
    Files.writeString(
        Files.createDirectory(folder.resolve("app")).resolve("Main.java"),
        "package app; class Main { void main() { " + KERNEL + " } }");
    for (String opens : List.of("", "opens app to dev.weft;")) {
      Files.writeString(
          folder.resolve("module-info.java"), "module app { requires dev.weft; " + opens + " }");
      String output =
          run("javac", "-p", Snippets.classPath(), "-d", "out", "module-info.java", "app/Main.java")
              + run(
                  "java",
                  "-p",
                  Snippets.classPath() + File.pathSeparator + "out",
                  "-m",
                  "app/app.Main");
      assertTrue(
          output.contains(
              opens.isEmpty() ? "Add `opens app to dev.weft;` to module-info.java" : "answer 42"),
          output);
    }
  }
}
