package dev.weft.tensor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.I8Array;
import dev.weft.testing.Mutations;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SafetensorsTest {
  private static final Device CPU = Device.of("cpu");
  private static final String PAIR = "'a':{'dtype':'I16','shape':[2],'data_offsets':[0,4]}";
  private static final String INDEX = "model.safetensors.index.json";

  @TempDir Path folder;

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  private static byte[] packed(byte[] header, byte[] data) {
    ByteBuffer file = ByteBuffer.allocate(8 + header.length + data.length);
    return file.order(ByteOrder.LITTLE_ENDIAN).putLong(header.length).put(header).put(data).array();
  }

  private Path file(String header, byte[] data) throws IOException {
    return Files.write(folder.resolve("x.safetensors"), packed(json(header), data));
  }

  private static Map<String, Tensor> readAll(Device device, Path path) throws IOException {
    try (Safetensors checkpoint = Safetensors.open(path)) {
      return checkpoint.readAll(device);
    }
  }

  private static void assertRefused(String cause, Path path) {
    String message = assertThrows(IOException.class, () -> readAll(CPU, path)).getMessage();
    assertTrue(message.startsWith(path.toString()) && message.contains(cause), message);
  }

  private List<String> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @OnEveryDevice
  void everyTypeKeepsItsBitsBothWays(Device device) throws IOException {
    for (ScalarType type : ScalarType.values()) {
      if (type == ScalarType.COMPLEX128) continue;
      int rows = type == ScalarType.F64 ? TestDevices.size(device, 1_000_003, 5) : 5;
      byte[] data = new byte[rows * 3 * type.bytes()];
      new Random(1).nextBytes(data);
      for (int i = 0; type == ScalarType.BOOL && i < data.length; i++) data[i] &= 1;
      String header =
          "{'x':{'dtype':'%s','shape':[%d,3],'data_offsets':[0,%d]}}"
              .formatted(type.isComplex() ? "C64" : type.name(), rows, data.length);
      // Without padding, the elements are not aligned.
      Path file = file(header, data);
      Tensor x = readAll(device, file).get("x");
      assertEquals(type, x.type());
      byte[] read = new byte[data.length];
      x.copyInto(MemorySegment.ofArray(read));
      assertArrayEquals(data, read, header);
      Safetensors.write(file, Map.of("x", x), Map.of());
      byte[] padded = json(header + " ".repeat(-header.length() & 7));
      assertArrayEquals(packed(padded, data), Files.readAllBytes(file), header);
    }
  }

  @OnEveryDevice
  void viewsScalarsAndEmptyTensorsAreWrittenAligned(Device device) throws IOException {
    Path file = folder.resolve("model.safetensors");
    Tensor view = Tensor.of(device, new float[] {1, 2, 3, -4}, 2, 2).cast(ScalarType.BF16).eval();
    Safetensors.write(
        file,
        Map.of(
            "a", Tensor.of(I8Array.of(device, new byte[] {7}), ScalarType.BOOL).reshape(),
            "none", Tensor.of(device, new int[0], 0, 3),
            "é\"", view.transpose()),
        Map.of("k", "\n"));
    String header =
        "{'__metadata__':{'k':'\\n'},'none':{'dtype':'I32','shape':[0,3],'data_offsets':[0,0]},"
            + "'é\\'':{'dtype':'BF16','shape':[2,2],'data_offsets':[0,8]},"
            + "'a':{'dtype':'BOOL','shape':[],'data_offsets':[8,9]}}";
    byte[] data = {-128, 63, 64, 64, 0, 64, -128, -64, 1};
    assertArrayEquals(
        packed(json(header + " ".repeat(-json(header).length & 7)), data),
        Files.readAllBytes(file));
    Safetensors checkpoint = Safetensors.open(folder);
    assertEquals(Map.of("k", "\n"), checkpoint.metadata());
    assertEquals(List.of("a", "none", "é\""), List.copyOf(checkpoint.names()));
    Map<String, Tensor> all = checkpoint.readAll(device);
    checkpoint.close();
    assertEquals(0, all.get("a").rank());
    assertArrayEquals(new long[] {0, 3}, all.get("none").shape());
    assertArrayEquals(new float[] {1, 3, 2, -4}, all.get("é\"").toFloatArray());
    assertThrows(IllegalArgumentException.class, () -> checkpoint.shape("b"));
    assertThrows(IllegalStateException.class, () -> checkpoint.read(device, "a"));
  }

  @Test
  void aShardedCheckpointIsReplacedWholeOrNotAtAll() throws IOException {
    Path index = folder.resolve(INDEX);
    Map<String, Tensor> tensors = new TreeMap<>();
    for (String name : List.of("a", "b", "c")) tensors.put(name, Tensor.of(CPU, new int[] {1, 2}));
    Safetensors.writeSharded(index, tensors, Map.of("step", "1"), 16);
    List<String> first =
        List.of("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors", INDEX);
    assertEquals(first, files());
    tensors.put("a", Tensor.of(CPU, new int[] {3, 4}));
    Tensor last = tensors.put("c", tensors.get("c").cast(ScalarType.COMPLEX128));
    assertThrows(
        IllegalArgumentException.class,
        () -> Safetensors.writeSharded(index, tensors, Map.of(), 16));
    assertEquals(first, files());
    assertArrayEquals(new int[] {1, 2}, readAll(CPU, folder).get("a").toIntArray());
    tensors.put("c", last);
    Safetensors.writeSharded(index, tensors, Map.of("step", "2"), 16);
    assertEquals(first.stream().map(name -> name.replace("l-", "l.1-")).toList(), files());
    try (Safetensors checkpoint = Safetensors.open(index)) {
      assertEquals(tensors.keySet(), checkpoint.names());
      assertEquals(Map.of("step", "2"), checkpoint.metadata());
      assertArrayEquals(new int[] {3, 4}, checkpoint.read(CPU, "a").toIntArray());
    }
  }

  @Test
  void aTypeThatWeftLacksSpoilsOnlyItsTensor() throws IOException {
    String other = "'b':{'data_offsets':[4,5],'shape':[1],'dtype':'F8_E4M3','more':[{}]}";
    Path file =
        file("{'__metadata__':null," + other + "," + PAIR + "}", new byte[] {1, 0, 0, 1, 9});
    assertRefused("'b' is of F8_E4M3", file);
    try (Safetensors checkpoint = Safetensors.open(file)) {
      assertArrayEquals(new int[] {1, 256}, checkpoint.read(CPU, "a").toIntArray());
    }
  }

  @Test
  void damageIsRefusedWithItsCause() throws IOException {
    String[][] cases = {
      {"key 'a' twice", PAIR + "," + PAIR},
      {"overlaps another", PAIR + "," + PAIR.replace("'a'", "'b'")},
      {"gap before it", PAIR.replace("0,4", "1,5")},
      {"3 elements of I16 in 4 bytes", PAIR.replace("[2]", "[3]")},
      {"cut short", PAIR.replace("[2]", "[2000000000000]").replace(",4]", ",4000000000000]")},
      {"too long", ""},
      {"2^50", PAIR.replace("[2]", "[4294967296,4294967296]")},
      {"a count at $.a.shape[0], but has: 2.0", PAIR.replace("[2]", "[2.0]")},
      {"needs a dtype, a shape", PAIR.replace("'shape':[2],", "")},
      {"a string at $.__metadata__.n", "'__metadata__':{'n':1}," + PAIR},
      {"malformed at line 1", PAIR + "}{"}
    };
    for (String[] each : cases) assertRefused(each[0], file("{" + each[1] + "}", new byte[4]));
    Path file = folder.resolve("x.safetensors");
    assertRefused("Git LFS", Files.writeString(file, "version 1"));
    assertRefused("too short", Files.writeString(file, ""));
    assertRefused("either model.safetensors or", folder);
    file("{" + PAIR + "}", new byte[4]);
    Path index = Files.createDirectory(folder.resolve("inner")).resolve(INDEX);
    assertRefused(
        "no file beside", Files.write(index, json("{'weight_map':{'a':'../x.safetensors'}}")));
    assertRefused(
        "'b' is not in its shard",
        Files.write(folder.resolve(INDEX), json("{'weight_map':{'b':'x.safetensors'}}")));
  }

  @Test
  void mutatedFilesAreReadOrRefused() throws IOException {
    byte[] header =
        json(
            "{'__metadata__':{'k':'v'},"
                + PAIR
                + ",'b':{'dtype':'U8','shape':[3,0],'data_offsets':[4,4]}}");
    new Mutations(folder)
        .of("whole.safetensors", packed(header, new byte[4]))
        .of("header.safetensors", header, bytes -> packed(bytes, new byte[4]))
        .of(INDEX, json("{'metadata':{'total_size':4},'weight_map':{'a':'whole.safetensors'}}"))
        .withWords("{", "}", ":", "null", "1,", "\\u0000", "\\ud800", "[[")
        .check(600, file -> readAll(CPU, file));
  }
}
