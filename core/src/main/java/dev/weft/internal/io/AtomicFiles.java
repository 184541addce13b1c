package dev.weft.internal.io;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Writes files that are never seen half written. */
public final class AtomicFiles {
  /** Writes a file's bytes. */
  public interface Contents {
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFiles() {}

  public static void writeOrThrow(Path file, byte[] contents) {
    try {
      write(file, contents);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file, e);
    }
  }

  /** It makes the folder, if that is missing. */
  public static void write(Path file, byte[] contents) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    write(file, out -> out.write(contents));
  }

  public static void write(Path file, Contents contents) throws IOException {
    boolean exists = Files.exists(file);
    // A rename would put a plain file in the place of a pipe, a device or a link.
    if (exists && !Files.isRegularFile(file))
      throw new FileSystemException(file.toString(), null, "Not a regular file");
    Path target = exists ? file.toRealPath() : file;
    Path temporary =
        target.resolveSibling(
            "." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    try {
      try (OutputStream out =
          new BufferedOutputStream(
              Files.newOutputStream(temporary, StandardOpenOption.CREATE_NEW))) {
        if (exists) copyPermissions(target, temporary);
        contents.writeTo(out);
      }
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      throw new NoSuchFileException(file.toString(), null, "Its folder does not exist");
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  /** A private file must stay private. */
  private static void copyPermissions(Path from, Path to) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
    if (view != null) view.setPermissions(Files.getPosixFilePermissions(from));
  }
}
