package dev.weft.internal.runtime;

import dev.weft.internal.compiler.frontend.Bindings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One host thread's dealings with one device. */
public final class Caller {
  final Thread thread = Thread.currentThread();

  /** Any other thread may belong to a pool, and go on to work that has nothing to do with this. */
  final boolean runsOneTask = thread.isVirtual() || thread.getName().equals("main");

  /** The stream that work goes to. */
  OrderedStream stream;

  /** What the work that it gave last uses. */
  List<Use> latestWork = List.of();

  /** Bindings that no launch is using. Fresh memory is a good part of what a launch costs. */
  @Nullable Bindings spare;

  /** What takes the work instead, while a graph is recorded. */
  @Nullable Recorder recorder;

  /** What sees the work first, while derivatives are taken. */
  @Nullable Differentiation differentiation;

  /** Whether derivatives are being taken, but not of the present work. */
  boolean ignoresDerivatives;

  Caller(OrderedStream stream) {
    this.stream = stream;
  }
}
