package dev.weft.cli;

import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.MatrixMarket;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.function.IntFunction;

/** The inputs and the output of {@code weft solve}, with their faults as bad input. */
final class SolveFiles {
  private SolveFiles() {}

  /** A real, square matrix from a file or a generator. */
  static HostMatrix readMatrix(String name) {
    HostMatrix matrix = BadInputException.ifRefused(name, () -> readOrGenerate(name));
    if (matrix.rows() != matrix.columns())
      throw new BadInputException(
          "%s is not square: it is %d x %d".formatted(name, matrix.rows(), matrix.columns()));
    if (matrix.isComplex())
      throw new BadInputException(name + " is complex, and only real systems can be solved");
    return matrix;
  }

  static double[] readRightHandSide(Path file, int rows) {
    double[] vector;
    try {
      vector = MatrixMarket.readVector(file);
    } catch (IOException e) {
      throw BadInputException.cannot("read", file, e);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(file + ": " + e.getMessage());
    }
    if (vector.length != rows) {
      throw new BadInputException(
          "The right-hand side %s has length %d, but the matrix has %d rows"
              .formatted(file, vector.length, rows));
    }
    return vector;
  }

  /** Refuses early what would lose a long solve. The writer renames a new file into place. */
  static void checkWritable(Path file) {
    try {
      if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        Files.delete(Files.createFile(file));
      } else if (!Files.isRegularFile(file)) {
        throw new IOException("Not a regular file");
      } else if (!Files.isWritable(file) || !Files.isWritable(file.toRealPath().getParent())) {
        throw new AccessDeniedException(file.toString());
      }
    } catch (IOException e) {
      throw BadInputException.cannot("write", file, e);
    }
  }

  static void writeSolution(Path file, double[] x) {
    try {
      MatrixMarket.writeVector(file, x);
    } catch (IOException e) {
      throw BadInputException.cannot("write", file, e);
    }
  }

  private static HostMatrix readOrGenerate(String name) {
    if (name.startsWith("poisson2d:")) return generate(name, HostMatrix::poisson2d);
    if (name.startsWith("poisson3d:")) return generate(name, HostMatrix::poisson3d);
    Path file = Path.of(name);
    try {
      return MatrixMarket.read(file);
    } catch (IOException e) {
      throw BadInputException.cannot("read", file, e);
    }
  }

  private static HostMatrix generate(String name, IntFunction<HostMatrix> generator) {
    try {
      return generator.apply(Integer.parseInt(name.substring(name.indexOf(':') + 1)));
    } catch (NumberFormatException _) {
      throw new BadInputException(name + ": N must be the points along one side, such as 100");
    }
  }
}
