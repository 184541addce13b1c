package dev.weft.internal.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodeCacheTest {
  private static final byte[] CODE = {1, 2, 3};

  @TempDir Path folder;
  private final AtomicInteger compilations = new AtomicInteger();

  private byte[] get(Path in, String key) {
    return new CodeCache(in)
        .get(
            key,
            "v",
            () -> {
              compilations.incrementAndGet();
              return CODE;
            });
  }

  @Test
  void eachKeyIsCompiledOnce() {
    for (String key :
        List.of(CodeCache.key("a", "b"), CodeCache.key("ab", ""), CodeCache.key("a", "b")))
      assertArrayEquals(CODE, get(folder, key));
    assertEquals(2, compilations.get());
  }

  @Test
  void aDamagedEntryIsReplaced() throws IOException {
    get(folder, "other");
    get(folder, "key");
    Path entry = folder.resolve("code/key-v");
    byte[] flipped = Files.readAllBytes(entry);
    flipped[flipped.length - 1]++;
    for (byte[] damage :
        List.of(
            new byte[0],
            Arrays.copyOf(flipped, 33),
            flipped,
            Files.readAllBytes(folder.resolve("code/other-v")))) {
      Files.write(entry, damage);
      compilations.set(0);
      assertArrayEquals(CODE, get(folder, "key"));
      assertArrayEquals(CODE, get(folder, "key"));
      assertEquals(1, compilations.get());
    }
  }

  @Test
  void aCacheThatCannotBeWrittenOnlyCostsTime() throws IOException {
    assertArrayEquals(CODE, get(Files.createFile(folder.resolve("file")).resolve("cache"), "key"));
    Files.createDirectories(folder.resolve("code/key-v/taken"));
    assertArrayEquals(CODE, get(folder, "key"));
  }

  @Test
  void concurrentWritersLeaveWholeEntriesAndNothingElse() throws IOException {
    IntStream.range(0, 400)
        .parallel()
        .forEach(i -> assertArrayEquals(CODE, get(folder, "key" + i % 20)));
    try (Stream<Path> files = Files.list(folder.resolve("code"))) {
      assertEquals(20, files.count());
    }
  }
}
