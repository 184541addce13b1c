package dev.weft.spark;

import dev.weft.testing.Manual;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
  @Test
  void theSnippetsCompile(@TempDir Path folder) throws IOException {
    Manual.compile(
        List.of(Path.of("docs/spark.md")),
        List.of("dev.weft", "dev.weft.spark", "org.apache.spark.api.java"),
        folder);
  }
}
