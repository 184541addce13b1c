package dev.weft.spark;

import dev.weft.testing.Signatures;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleasedApiTest {
  @Test
  void thePackageHasWhatItsListSays() throws Exception {
    Signatures.ofPackages(TaskDevice.class, List.of("dev.weft.spark"))
        .check(Path.of("api/spark.txt"));
  }
}
