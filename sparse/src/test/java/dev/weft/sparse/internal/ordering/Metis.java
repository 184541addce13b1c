package dev.weft.sparse.internal.ordering;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.testing.Tools;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/** The order of METIS 5 with its default options, as an oracle. */
@SuppressWarnings("restricted")
final class Metis {
  private Metis() {}

  /** The library has one generator for the process, so calls take turns. */
  static synchronized int[] order(HostPattern graph) throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      Optional<MemorySegment> function = nodeNd(arena);
      Tools.assume(function.isPresent(), "METIS");
      MemorySegment order = arena.allocate(JAVA_INT, graph.rows());
      Object status =
          Linker.nativeLinker()
              .downcallHandle(
                  function.orElseThrow(),
                  FunctionDescriptor.of(
                      JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS))
              .invokeWithArguments(
                  arena.allocateFrom(JAVA_INT, graph.rows()),
                  arena.allocateFrom(JAVA_INT, graph.starts),
                  arena.allocateFrom(JAVA_INT, graph.indices),
                  MemorySegment.NULL,
                  MemorySegment.NULL,
                  order,
                  arena.allocate(JAVA_INT, graph.rows()));
      assertEquals(1, status);
      return order.toArray(JAVA_INT);
    }
  }

  private static Optional<MemorySegment> nodeNd(Arena arena) {
    try {
      return SymbolLookup.libraryLookup("libmetis.so.5", arena).find("METIS_NodeND");
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }
}
