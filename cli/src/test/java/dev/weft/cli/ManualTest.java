package dev.weft.cli;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.cli.console.Environment;
import dev.weft.testing.Manual;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
  private static final List<String> PACKAGES =
      Stream.of(
              "",
              ".math",
              ".parallel",
              ".sparse",
              ".sparse.lu",
              ".optim",
              ".optim.modeling",
              ".optim.opf",
              ".tensor",
              ".gnn",
              ".geometry",
              ".fem",
              ".image")
          .map(name -> "dev.weft" + name)
          .toList();

  @TempDir Path folder;

  @Test
  void theSnippetsCompile() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Environment.inCheckout("README.md")));
    try (Stream<Path> files = Files.list(Environment.inCheckout("docs"))) {
      // Spark's page is compiled by its own module, which has Spark.
      files
          .filter(file -> file.toString().endsWith(".md") && !file.endsWith("spark.md"))
          .sorted()
          .forEach(pages::add);
    }
    Manual.compile(pages, PACKAGES, folder);
  }

  @Test
  void aWrongSnippetIsNamedByItsLine() throws IOException {
    Path page =
        Files.writeString(
            folder.resolve("page.md"),
            "# Title\n\n<!-- given: F32Array x -->\n```java\nx.fill(1f);\nx.refill();\n```\n");
    String message =
        assertThrows(AssertionError.class, () -> Manual.compile(List.of(page), PACKAGES, folder))
            .getMessage();
    assertTrue(message.contains("page.md:6: cannot find symbol"), message);
  }
}
