package dev.weft.sparse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.testing.Mutations;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedMatricesTest {
  private static final String BANNER = "%%MatrixMarket matrix ";
  private static final String GENERAL =
      BANNER + "coordinate real general\n% A remark\n3 4 3\n1 1 1.5\n3 4 -2e-3\n2 2 7\n";

  /** The limit on empty rows allows 64 MiB of row starts, or 128 MiB of a vector. */
  private static final int MEGABYTES = 200;

  @TempDir Path folder;

  @Test
  void matrices() throws IOException {
    new Mutations(folder)
        .of("general.mtx", GENERAL)
        .of("pattern.mtx", BANNER + "coordinate pattern symmetric\r\n3 3 2\r\n2 1\r\n3 3\r\n")
        .of("complex.mtx", BANNER + "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 3 -4\n")
        .of("skew.mtx", BANNER + "array integer skew-symmetric\n3 3\n1\n2\n3\n")
        .of("dense.mtx", BANNER + "array real general\n2 2\n1\n2.5D0\n3\n4\n")
        .of("inside.mtx.gz", GENERAL.getBytes(UTF_8), Mutations::gzip)
        .of("outside.mtx.gz", Mutations.gzip(GENERAL.getBytes(UTF_8)))
        .withWords("array", "complex", "symmetric", " ", "e", "0", "\377\376")
        .withMegabytes(MEGABYTES)
        .check(500, file -> MatrixMarket.read(file));
  }

  @Test
  void vectors() throws IOException {
    new Mutations(folder)
        .of("dense.mtx", BANNER + "array real general\n3 1\n1\n2\n3\n")
        .of("sparse.mtx", BANNER + "coordinate real general\n1 5 2\n1 2 1.5\n1 5 3\n")
        .withMegabytes(MEGABYTES)
        .check(200, file -> MatrixMarket.readVector(file));
  }
}
