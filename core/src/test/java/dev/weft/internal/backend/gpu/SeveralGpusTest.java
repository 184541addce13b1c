package dev.weft.internal.backend.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.I32Array;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two devices of {@link HipDouble}, of which only the first can reach the other's memory. */
class SeveralGpusTest {
  private final int[] data = new Random(1).ints(1000).toArray();

  private HipDouble hip;
  private Driver driver;
  private Device first;
  private Device second;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    hip = new HipDouble(folder);
    driver = hip.driver();
    first = HipDouble.device(driver, 0);
    second = HipDouble.device(driver, 1);
  }

  @Test
  void aCopyGoesDirectlyWhereItCanAndElseThroughTheHost() {
    I32Array source = I32Array.of(second, data);
    long pinned = hip.pinnedCount();

    I32Array direct = source.copyTo(first);

    assertEquals(pinned, hip.pinnedCount());
    assertArrayEquals(data, direct.toArray());
    assertArrayEquals(data, direct.copyTo(second).toArray());
  }

  /** The double runs a copy only when something waits for it. */
  @Test
  void aDirectCopysSourceIsNotOverwrittenOrReusedBeforeItHasRun() {
    I32Array overwritten = I32Array.of(second, data);
    I32Array closed = I32Array.of(second, data);
    I32Array copy = overwritten.copyTo(first);
    I32Array other = closed.copyTo(first);

    overwritten.copyFrom(new int[data.length]);
    closed.close();
    assertArrayEquals(new int[data.length], I32Array.zeros(second, data.length).toArray());

    assertArrayEquals(data, copy.toArray());
    assertArrayEquals(data, other.toArray());
  }

  @Test
  void accessThatAnotherLibraryEnabledIsUsed() {
    I32Array source = I32Array.of(second, data);
    assertArrayEquals(data, source.copyTo(HipDouble.device(driver, 0)).toArray());
    long pinned = hip.pinnedCount();

    I32Array direct = source.copyTo(first);

    assertEquals(pinned, hip.pinnedCount());
    assertArrayEquals(data, direct.toArray());
  }

  @Test
  void eachHasItsOwnPoolAndCode() {
    I32Array x = I32Array.zeros(first, 1000);
    assertEquals(0, second.memory().reservedBytes());
    bump(x);
    byte[] forFirst = hip.lastImage();
    bump(I32Array.zeros(second, 1000));
    assertFalse(Arrays.equals(forFirst, hip.lastImage()));
  }

  private static void bump(I32Array x) {
    x.device().forEach(x.length(), i -> x.set(i, x.get(i) + 1));
  }

  @Test
  void arraysOfTwoDevicesInOneKernelAreRefusedByName() {
    I32Array near = I32Array.zeros(first, 1);
    I32Array far = I32Array.zeros(second, 1);
    String message =
        assertThrows(
                IllegalArgumentException.class,
                () -> first.forEach(1, i -> near.set(i, far.get(i))))
            .getMessage();
    assertTrue(message.contains("runs on hip:0, but the array `far` is on hip:1"), message);
  }
}
