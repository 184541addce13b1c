package dev.weft;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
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
  void theJvmEndsOnlyBetweenTwoCallsOfACompiler() throws Exception {
    Files.writeString(
        folder.resolve("Ending.java"),
        """
        void main() throws Exception {
          var started = new CountDownLatch(1);
          Thread.ofPlatform().start(() -> {
            while (true) dev.weft.internal.process.ExitGate.pass(() -> {
              IO.print("(");
              started.countDown();
              LockSupport.parkNanos(200_000_000);
              IO.print(")");
              return 0;
            });
          });
          started.await();
          System.exit(0);
        }
        """);
    String output = run("java", "-cp", Snippets.classPath(), "Ending.java");
    assertTrue(output.endsWith("()"), output);
  }

  @Test
  void theSourceLauncher() throws Exception {
    Files.writeString(folder.resolve("Hello.java"), "void main() { " + KERNEL + " }");
    String output = run("java", "-cp", Snippets.classPath(), "Hello.java");
    assertTrue(output.contains("answer 42"), output);
  }

  /**
   * Without the launcher's options each access is a call, and many can overflow HotSpot's stack.
   */
  @Test
  void kernelsWithManyAccessesOnAPlainJvm() throws Exception {
    StringBuilder launches = new StringBuilder();
    List<Integer> expected = new ArrayList<>();
    for (int count : new int[] {120, 135, 290}) {
      String elements = IntStream.range(0, count).mapToObj(k -> "v + " + k).collect(joining(", "));
      launches.append(
          """
          for (int round = 0; round < 20_000; round++)
            cpu.forEach(1, i -> {
              int v = x.get(i);
              int[] local = {%s};
              y.set(i, local[local.length - v]);
              if (v < 0) unused.set(i, (short) v);
            });
          answers.add(y.load(0));
          """
              .formatted(elements));
      expected.add(count);
    }
    Files.writeString(
        folder.resolve("Many.java"),
        """
        import dev.weft.*;
        void main() {
          Device cpu = Device.of("cpu");
          I32Array x = I32Array.zeros(cpu, 1), y = I32Array.zeros(cpu, 1);
          I16Array unused = I16Array.zeros(cpu, 1);
          x.fill(1);
          List<Integer> answers = new ArrayList<>();
          %s
          System.out.println("answers " + answers);
        }
        """
            .formatted(launches));
    // So that the program waits for the kernels' compilation.
    String wait =
        "-XX:CompileCommand=BackgroundCompilation,dev.weft.internal.backend.cpu.*::*,false";
    String output = run("java", wait, "-cp", Snippets.classPath(), "Many.java");
    assertTrue(output.contains("answers " + expected), output);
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
