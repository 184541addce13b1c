package dev.weft.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeersTest {
  @Test
  void rowsAreTimesAndFailuresAreNotes() {
    Peers peers =
        Peers.parse(
            List.of(
                "a library's warning",
                "launch\tcupy RawKernel\t5.20\t",
                "launch\tjax.jit\tfailed\tImportError()",
                "nbody\twarp\t9.5\t1/sqrt",
                "# cupy 14"),
            0);

    assertEquals(List.of(new Peer("launch", "cupy RawKernel", 5.2)), peers.on("launch"));
    assertEquals(
        List.of("The peer jax.jit failed on launch: ImportError()", "Peers: cupy 14"),
        peers.notes());
  }

  @Test
  void aScriptThatCannotRunGivesAReasonAndNoTimes() {
    Peers peers = Peers.run(Path.of("absent.py"), Device.of("cpu"), List.of("launch"));

    assertEquals(List.of(), peers.times());
    assertTrue(peers.notes().getFirst().startsWith("No peers ran"));
  }
}
