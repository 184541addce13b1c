package dev.weft.fuzz;

import dev.weft.Device;
import dev.weft.fuzz.KernelWriter.Source;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Compiles generated classes with the JDK's compiler, in this process. */
final class Javac {
  private Javac() {}

  /** Leaves the sources and their class files in {@code folder}. */
  static void compile(List<Source> sources, Path folder) {
    String classPath = location(Device.class) + File.pathSeparator + location(Program.class);
    List<String> arguments =
        new ArrayList<>(
            List.of("-g", "-proc:none", "-nowarn", "-cp", classPath, "-d", folder.toString()));
    try {
      for (Source source : sources) {
        Path file = folder.resolve(source.className() + ".java");
        arguments.add(Files.writeString(file, source.text()).toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Unlike javax.tools, this entry needs no module that dev.weft does not read.
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    StringWriter log = new StringWriter();
    PrintWriter out = new PrintWriter(log);
    if (javac.run(out, out, arguments.toArray(String[]::new)) != 0)
      throw new AssertionError("javac rejects what the generator wrote:\n" + log);
  }

  private static Path location(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
