package dev.weft.internal.compiler;

import dev.weft.internal.compiler.inspect.Printer;
import dev.weft.internal.compiler.inspect.Verifier;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.io.AtomicFiles;
import dev.weft.internal.process.Settings;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Passes in order. With {@code WEFT_VERIFY} set, the IR is checked before the first and after each
 * one. With {@code WEFT_DUMP}, it is written to that folder after each one that changed it.
 */
public final class Pipeline {
  private final String name;
  private final List<Pass> passes;

  /** A step that gives an equivalent kernel, or the same one if it has nothing to do. */
  public record Pass(String name, UnaryOperator<Kernel> rewrite) {}

  public Pipeline(String name, Pass... passes) {
    this.name = name;
    this.passes = List.of(passes);
  }

  /** This pipeline, and then more passes. */
  public Pipeline then(Pass... last) {
    return new Pipeline(name, Stream.concat(passes.stream(), Stream.of(last)).toArray(Pass[]::new));
  }

  @SuppressWarnings("ReferenceEquality") // A pass with nothing to do gives its argument back.
  public Kernel run(Kernel source) {
    Optional<String> folder = Settings.get("dump");
    Listing listing = new Listing(Settings.get("verify").isPresent(), folder.isPresent());
    listing.add("before the passes for " + name, source);
    Kernel kernel = source;
    for (Pass pass : passes) {
      Kernel next = pass.rewrite.apply(kernel);
      if (next != kernel) listing.add("after " + pass.name, next);
      kernel = next;
    }
    if (folder.isPresent()) listing.write(Path.of(folder.get()), source.name(), name);
    return kernel;
  }

  /** The stages of one kernel. */
  private static final class Listing {
    private final boolean verifies;
    private final boolean prints;
    private final StringBuilder text = new StringBuilder();

    Listing(boolean verifies, boolean prints) {
      this.verifies = verifies;
      this.prints = prints;
    }

    void add(String stage, Kernel kernel) {
      if (verifies) Verifier.check(kernel, stage);
      if (prints)
        text.append("// ").append(stage).append('\n').append(Printer.print(kernel)).append('\n');
    }

    void write(Path folder, String kernel, String pipeline) {
      String file =
          "%s-%08x.%s.ir"
              .formatted(kernel.replaceAll("\\W+", "_"), text.toString().hashCode(), pipeline);
      AtomicFiles.writeOrThrow(
          folder.resolve(file), text.toString().getBytes(StandardCharsets.UTF_8));
    }
  }
}
