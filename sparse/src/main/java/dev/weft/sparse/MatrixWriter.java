package dev.weft.sparse;

import dev.weft.sparse.MatrixMarket.Field;
import dev.weft.sparse.MatrixMarket.Format;
import dev.weft.sparse.MatrixMarket.Symmetry;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Path;

/** Writes Matrix Market files, and refuses a variant that would change the matrix. */
final class MatrixWriter {
  private final HostMatrix matrix;
  private final Header header;

  private MatrixWriter(HostMatrix matrix, Header header) {
    this.matrix = matrix;
    this.header = header;
  }

  static void write(Path file, HostMatrix matrix, Format format, Field field, Symmetry symmetry)
      throws IOException {
    Header header =
        format == Format.ARRAY
            ? Header.ofArray(field, symmetry, matrix.rows(), matrix.columns())
            : new Header(
                format,
                field,
                symmetry,
                matrix.rows(),
                matrix.columns(),
                countListed(matrix, symmetry));
    if (header.lines() > Limits.MAX_SIZE)
      throw new IllegalArgumentException(
          "An array file of "
              + header.shape()
              + " is past the limit of "
              + Limits.MAX_SIZE
              + " entries");
    MatrixWriter writer = new MatrixWriter(matrix, header);
    writer.checkEntries();
    TextFiles.replace(file, format == Format.ARRAY ? writer::writeArray : writer::writeCoordinates);
  }

  static void writeVector(Path file, double[] vector) throws IOException {
    TextFiles.replace(
        file,
        out -> {
          out.write(Header.ofArray(Field.REAL, Symmetry.GENERAL, vector.length, 1).text());
          for (double value : vector) out.write(value + "\n");
        });
  }

  static void writeVector(Path file, double[] real, double[] imaginary) throws IOException {
    if (real.length != imaginary.length)
      throw new IllegalArgumentException(
          "There are " + imaginary.length + " imaginary parts for " + real.length + " values");
    TextFiles.replace(
        file,
        out -> {
          out.write(Header.ofArray(Field.COMPLEX, Symmetry.GENERAL, real.length, 1).text());
          for (int i = 0; i < real.length; i++) out.write(real[i] + " " + imaginary[i] + "\n");
        });
  }

  private static long countListed(HostMatrix matrix, Symmetry symmetry) {
    long count = 0;
    for (int row = 0; row < matrix.rows(); row++) {
      for (int entry = matrix.rowStarts[row]; entry < matrix.rowStarts[row + 1]; entry++) {
        if (row >= Header.firstRow(symmetry, matrix.columnIndices[entry])) count++;
      }
    }
    return count;
  }

  private void checkEntries() {
    Field field = header.field();
    for (int row = 0; row < matrix.rows(); row++) {
      for (int entry = matrix.rowStarts[row]; entry < matrix.rowStarts[row + 1]; entry++) {
        int column = matrix.columnIndices[entry];
        boolean real = imaginary(entry) == 0;
        if ((field == Field.REAL && !real)
            || (field == Field.INTEGER && !(real && real(entry) % 1 == 0)))
          throw isNot(field, row, column);
        if (header.symmetry() != Symmetry.GENERAL
            && !mirrors(entry, matrix.find(/* row= */ column, /* column= */ row)))
          throw isNot(header.symmetry(), row, column);
      }
    }
  }

  private boolean mirrors(int entry, int opposite) {
    boolean skew = header.symmetry() == Symmetry.SKEW_SYMMETRIC;
    if (header.field() == Field.PATTERN) return opposite >= 0 && !(skew && opposite == entry);
    return same(real(opposite), skew ? -real(entry) : real(entry))
        && same(
            imaginary(opposite),
            header.symmetry() == Symmetry.SYMMETRIC ? imaginary(entry) : -imaginary(entry));
  }

  private void writeCoordinates(Writer out) throws IOException {
    out.write(header.text());
    for (int row = 0; row < matrix.rows(); row++) {
      for (int entry = matrix.rowStarts[row]; entry < matrix.rowStarts[row + 1]; entry++) {
        int column = matrix.columnIndices[entry];
        if (row < Header.firstRow(header.symmetry(), column)) break;
        String value = value(entry);
        out.write((row + 1) + " " + (column + 1) + (value.isEmpty() ? "" : " ") + value + "\n");
      }
    }
  }

  private void writeArray(Writer out) throws IOException {
    out.write(header.text());
    for (int column = 0; column < matrix.columns(); column++) {
      for (int row = Header.firstRow(header.symmetry(), column); row < matrix.rows(); row++)
        out.write(value(matrix.find(row, column)) + "\n");
    }
  }

  private String value(int entry) {
    return switch (header.field()) {
      case REAL -> Double.toString(real(entry));
      case INTEGER -> new BigDecimal(real(entry)).toPlainString();
      case COMPLEX -> real(entry) + " " + imaginary(entry);
      case PATTERN -> "";
    };
  }

  private double real(int entry) {
    return entry < 0 ? 0 : matrix.values[entry];
  }

  private double imaginary(int entry) {
    return entry < 0 || matrix.imaginary == null ? 0 : matrix.imaginary[entry];
  }

  private static boolean same(double a, double b) {
    return a == b || (Double.isNaN(a) && Double.isNaN(b));
  }

  private static IllegalArgumentException isNot(Enum<?> property, int row, int column) {
    return new IllegalArgumentException(
        "The matrix is not " + Header.word(property) + " at (" + row + ", " + column + ")");
  }
}
