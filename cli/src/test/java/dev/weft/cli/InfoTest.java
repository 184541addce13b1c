package dev.weft.cli;

import static dev.weft.cli.Result.weft;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Complex128;
import dev.weft.Device;
import dev.weft.image.ImageFiles;
import dev.weft.tensor.NumpyFiles;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InfoTest {
  private static final Device CPU = Device.of("cpu");

  @TempDir Path folder;

  @Test
  void theSumIsInDoublePrecision() throws IOException {
    assertEquals(
        "{'dtype':'float32','shape':[1,2],'sum':1.6777217E7}",
        json(Tensor.of(CPU, new float[] {1 << 24, 1}, 1, 2)));
    assertEquals(
        "{'dtype':'uint64','shape':[2],'sum':3.6893488147419103E19}",
        json(Tensor.of(CPU, new long[] {-1, -1}).cast(ScalarType.U64)));
    assertEquals(
        "{'dtype':'complex64','shape':[3],'sum':[3.0,'-Infinity']}",
        json(
            Tensors.full(
                CPU, ScalarType.COMPLEX64, new Complex128(1, Double.NEGATIVE_INFINITY), 3)));
    assertEquals("{'dtype':'bool','shape':[],'sum':1.0}", json(Tensors.ones(CPU, ScalarType.BOOL)));
    assertEquals(
        List.of("dtype  bool", "shape  []", "sum    1.0"),
        weft("info", folder.resolve("x.npy")).out().lines().toList());
  }

  @Test
  void anImageIsSummedOverItsRawSamplesWithAlpha() throws IOException {
    Path file = folder.resolve("x.png");
    Tensor pixels = Tensor.of(CPU, new short[] {1, 2, 3, -1, 5, 6, 7, 8}, 4, 1, 2);
    ImageFiles.write(file, pixels.cast(ScalarType.U16));
    assertEquals(
        "{'dtype':'uint16','shape':[4,1,2],'sum':65567.0}",
        json(Files.copy(file, folder.resolve("unnamed"))));
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 45));
    weft("info", file).assertBadInput("x.png", "damaged");
    weft("info", Files.writeString(file, "1 2 3")).assertBadInput("x.png", "not a PNG");
  }

  @Test
  void badFilesAreBadInput() throws IOException {
    Path archive = folder.resolve("x.npz");
    NumpyFiles.writeArchive(archive, Map.of());
    weft("info", archive).assertBadInput("x.npz", "archive");
    weft("info", folder.resolve("absent.npy")).assertBadInput("absent.npy", "No such file");
    weft("info", folder).assertBadInput("directory");
    weft("info", Files.writeString(folder.resolve("text.npy"), "1 2 3"))
        .assertBadInput("text.npy", "not a .npy file");
  }

  private String json(Tensor x) throws IOException {
    Path file = folder.resolve("x.npy");
    NumpyFiles.write(file, x);
    return json(file);
  }

  private static String json(Path file) {
    return weft("info", file, "--json").assertCode(0).json().toString().replace('"', '\'');
  }
}
