package dev.weft.tensor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.testing.Mutations;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedNumpyFilesTest {
  private static final Device CPU = Device.of("cpu");
  private static final byte[] FLOATS = array("<f4", "False", "2, 3", 24);

  @TempDir Path folder;

  private static byte[] array(String type, String fortran, String shape, int bytes) {
    return "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n%s"
        .formatted(type, fortran, shape, "\1".repeat(bytes))
        .getBytes(UTF_8);
  }

  @Test
  void arrays() throws IOException {
    new Mutations(folder)
        .of("whole.npy", Mutations.npy(FLOATS))
        .of("floats.npy", FLOATS, Mutations::npy)
        .of("fortran.npy", array(">c16", "True", "2, 1, 2", 64), Mutations::npy)
        .of("empty.npy", array("|b1", "True", "3, 0, 2", 0), Mutations::npy)
        .of("text.npy", array("<U2", "False", "2,", 16), Mutations::npy)
        .of("inside.npy.gz", FLOATS, bytes -> Mutations.gzip(Mutations.npy(bytes)))
        .of("outside.npy.gz", Mutations.gzip(Mutations.npy(FLOATS)))
        .withWords("1,", "0,", "L", "'shape':(", " ", "O", "S")
        .withMegabytes(32)
        .check(500, file -> NumpyFiles.read(CPU, file));
  }

  @Test
  void archives() throws IOException {
    byte[] member = Mutations.npy(FLOATS);
    Map<String, byte[]> members = Map.of("a.npy", member, "b.npy", member);
    new Mutations(folder)
        .of("inside.npz", FLOATS, bytes -> Mutations.zip(members, "b.npy", Mutations.npy(bytes)))
        .of("outside.npz", Mutations.zip(members, "b.npy", member))
        .check(300, file -> NumpyFiles.readArchive(CPU, file));
  }
}
