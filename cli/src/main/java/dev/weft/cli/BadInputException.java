package dev.weft.cli;

import dev.weft.geometry.MeshFormatException;
import dev.weft.sparse.MatrixMarketException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Something that the user can put right. Its message is shown without a stack trace. */
final class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadInputException(String message) {
    super(message);
  }

  /** A failure to {@code read} or {@code write} a file. */
  static BadInputException cannot(String verb, Path file, IOException cause) {
    String what = "Cannot " + verb + " " + file + ": ";
    return new BadInputException(
        switch (cause) {
          case MatrixMarketException _, MeshFormatException _ -> String.valueOf(cause.getMessage());
          case NoSuchFileException _ -> what + "No such file or folder";
          case AccessDeniedException _ -> what + "Permission denied";
          case FileSystemException e when e.getReason() != null -> what + e.getReason();
          default -> what + cause.getMessage();
        });
  }

  /** Calls a library with the user's values, so that what it refuses is bad input, not a bug. */
  static <T> T ifRefused(String what, Supplier<T> call) {
    try {
      return call.get();
    } catch (IllegalArgumentException e) {
      throw new BadInputException((what.isEmpty() ? "" : what + ": ") + e.getMessage());
    }
  }
}
