package dev.weft.fem;

import static dev.weft.fem.Meshes.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.weft.Device;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VtkTest {
  private static final Device CPU = Device.of("cpu");

  @TempDir Path folder;

  @Test
  void fieldsOfBothDegreesShareTheQuadraticNodes() throws Exception {
    CellMesh mesh =
        CellMesh.of(CPU, CellShape.TRIANGLE, new double[] {0, 0, 2, 0, 0, 4}, new int[] {0, 1, 2});
    ScalarField linear = ScalarField.zeros(FunctionSpace.scalar(mesh, 1));
    linear.values().copyFrom(new double[] {1, 3, 9});
    VectorField quadratic = VectorField.zeros(FunctionSpace.vector(mesh, 2));
    quadratic.values().copyFrom(IntStream.rangeClosed(1, 12).asDoubleStream().toArray());
    Path file = folder.resolve("a.vtu");
    Vtk.write(file, mesh, Map.of("p <\"é\" & %s>", linear, "u", quadratic));

    Map<String, double[]> arrays = read(file);
    assertArrayEquals(
        new double[] {0, 0, 0, 2, 0, 0, 0, 4, 0, 1, 0, 0, 1, 2, 0, 0, 2, 0},
        arrays.get("position"));
    assertArrayEquals(new double[] {0, 1, 2, 3, 4, 5}, arrays.get("connectivity"));
    assertArrayEquals(new double[] {6}, arrays.get("offsets"));
    assertArrayEquals(new double[] {22}, arrays.get("types"));
    assertArrayEquals(
        new double[] {1, 3, 9, 2, 6, 5}, arrays.get("p &#60;&#34;é&#34; &#38; %s&#62;"));
    assertArrayEquals(
        new double[] {1, 2, 0, 3, 4, 0, 5, 6, 0, 7, 8, 0, 9, 10, 0, 11, 12, 0}, arrays.get("u"));

    Vtk.write(file, mesh, Map.of());
    assertArrayEquals(new double[] {5}, read(file).get("types"));
  }

  @Test
  void badFieldsLeaveNoFile() {
    CellMesh mesh = CellMesh.grid(CPU, CellShape.QUADRILATERAL, 1, 1);
    ScalarField field = ScalarField.zeros(FunctionSpace.scalar(mesh, 1));
    Path file = folder.resolve("b.vtu");
    assertRefused("control character", () -> Vtk.write(file, mesh, Map.of("a\nb", field)));
    assertRefused(
        "not on this mesh", () -> Vtk.write(file, mesh.mapped(v -> v), Map.of("a", field)));
    assertFalse(Files.exists(file));
  }

  private static Map<String, double[]> read(Path file) throws Exception {
    Map<String, double[]> arrays = new HashMap<>();
    Matcher array =
        Pattern.compile("<DataArray Name=\"([^\"]*)\" type=\"(\\w+)\"[^>]*>([^<]*)<")
            .matcher(Files.readString(file));
    while (array.find()) {
      ByteBuffer bytes =
          ByteBuffer.wrap(Base64.getDecoder().decode(array.group(3)))
              .order(ByteOrder.LITTLE_ENDIAN);
      assertEquals(bytes.capacity() - Long.BYTES, bytes.getLong());
      boolean ints = array.group(2).equals("Int32");
      arrays.put(
          array.group(1),
          IntStream.range(0, bytes.remaining() / (ints ? Integer.BYTES : Double.BYTES))
              .mapToDouble(_ -> ints ? bytes.getInt() : bytes.getDouble())
              .toArray());
    }
    return arrays;
  }
}
