package dev.weft.cli;

import dev.weft.image.ImageFormat;
import java.io.IOException;
import java.nio.file.Path;

/** The file of a {@code --plot} option, with its faults as bad input. */
record PlotFile(Path file) {
  interface Drawing {
    void write(Path file) throws IOException;
  }

  /** Refuses early what would fail after long work. */
  PlotFile {
    BadInputException.ifRefused("--plot", () -> ImageFormat.of(file));
    SolveFiles.checkWritable(file);
  }

  void write(Drawing drawing) {
    // A DISPLAY that no longer answers must not stop a picture that needs none.
    System.setProperty("java.awt.headless", "true");
    try {
      drawing.write(file);
    } catch (IOException e) {
      throw BadInputException.cannot("write", file, e);
    }
  }
}
