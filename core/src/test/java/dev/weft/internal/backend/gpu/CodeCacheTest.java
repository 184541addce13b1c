package dev.weft.internal.backend.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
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
            Arrays.copyOf(flipped, 17),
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
  void pastItsLimitWhatWasUsedLongestAgoIsDeleted() throws IOException {
    CodeCache cache = new CodeCache(folder, 20_000);
    Path foreign = Files.write(Files.createDirectory(folder.resolve("code")).resolve("mine"), CODE);
    Files.setLastModifiedTime(foreign, FileTime.fromMillis(0));
    for (int i = 0; i < 100; i++) {
      String key = CodeCache.key("kernel " + i);
      cache.get(key, "v", () -> new byte[1000]);
      Files.setLastModifiedTime(
          folder.resolve("code/" + key + "-v"), FileTime.fromMillis(1000L * i));
      cache.get(CodeCache.key("kernel 0"), "v", () -> fail("It is in use"));
    }
    try (Stream<Path> files = Files.list(folder.resolve("code"))) {
      long bytes = files.mapToLong(file -> file.toFile().length()).sum();
      assertTrue(bytes > 15_000 && bytes <= 20_000, bytes + " bytes");
    }
    assertTrue(cache.findAny(CodeCache.key("kernel 99")).isPresent() && Files.exists(foreign));
    assertTrue(cache.findAny(CodeCache.key("kernel 1")).isEmpty());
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
