package dev.weft.cli;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.MatrixMarket;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.function.IntFunction;

/** The inputs and the output of {@code weft solve}, with their faults as bad input. */
final class SolveFiles {
  private SolveFiles() {}

  /** A square matrix from a file or a generator. */
  static HostMatrix readMatrix(String name) {
    HostMatrix matrix = BadInputException.ifRefused(name, () -> readOrGenerate(name));
    if (matrix.rows() != matrix.columns())
      throw new BadInputException(
          "%s is not square: it is %d x %d".formatted(name, matrix.rows(), matrix.columns()));
    return matrix;
  }

  /** A real or complex matrix of one column or one row. */
  static HostMatrix readRightHandSide(Path file, int rows) {
    HostMatrix vector = BadInputException.ifRefused(file.toString(), () -> read(file));
    if (vector.rows() != 1 && vector.columns() != 1)
      throw new BadInputException(
          "The right-hand side %s is not a vector: it is %d x %d"
              .formatted(file, vector.rows(), vector.columns()));
    int length = vector.rows() * vector.columns();
    if (length != rows) {
      throw new BadInputException(
          "The right-hand side %s has length %d, but the matrix has %d rows"
              .formatted(file, length, rows));
    }
    return vector;
  }

  /** A vector on a device, in f64 or complex128. */
  static <T> DeviceArray<T> upload(Device device, DType<T> type, HostMatrix vector) {
    int partsEach = type.isComplex() ? 2 : 1;
    double[] parts = new double[Math.multiplyExact(vector.rows() * vector.columns(), partsEach)];
    for (int row = 0, next = 0; row < vector.rows(); row++) {
      for (int column = 0; column < vector.columns(); column++) {
        parts[next++] = vector.get(row, column);
        if (type.isComplex()) parts[next++] = vector.getImaginary(row, column);
      }
    }
    DeviceArray<T> array = DeviceArray.uninitialized(device, type, parts.length / partsEach);
    array.copyFrom(MemorySegment.ofArray(parts));
    return array;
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

  static void writeSolution(Path file, DeviceArray<?> x) {
    try {
      F64Array parts = (F64Array) x.reinterpret(DType.F64);
      if (x.type().isComplex()) {
        F64Array pairs = parts.reshape(x.length(), 2);
        MatrixMarket.writeVector(file, pairs.select(1, 0).toArray(), pairs.select(1, 1).toArray());
      } else {
        MatrixMarket.writeVector(file, parts.toArray());
      }
    } catch (IOException e) {
      throw BadInputException.cannot("write", file, e);
    }
  }

  private static HostMatrix readOrGenerate(String name) {
    if (name.startsWith("poisson2d:")) return generate(name, HostMatrix::poisson2d);
    if (name.startsWith("poisson3d:")) return generate(name, HostMatrix::poisson3d);
    return read(Path.of(name));
  }

  private static HostMatrix read(Path file) {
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
