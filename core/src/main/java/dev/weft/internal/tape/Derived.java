package dev.weft.internal.tape;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.compiler.autodiff.Activity;
import dev.weft.internal.compiler.autodiff.AdjointPass;
import dev.weft.internal.compiler.autodiff.MemoryAdjoints;
import dev.weft.internal.compiler.autodiff.Shadows;
import dev.weft.internal.compiler.autodiff.TangentPass;
import dev.weft.internal.compiler.autodiff.Unmark;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import dev.weft.internal.compiler.passes.FloatForms;
import dev.weft.internal.compiler.passes.PlainMatrices;
import dev.weft.internal.compiler.tile.PlainTiles;
import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.CompiledKernel;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A kernel made from another, for one choice of tracked arrays.
 *
 * @param outputs the uses of the original that get new derivatives
 */
record Derived(CompiledKernel code, Shadows shadows, List<Integer> outputs) {
  /** Asks for the kernel as it is. */
  static final int PLAIN = -1;

  /** Asks for the adjoint. Higher numbers ask for that many tangents. */
  static final int ADJOINT = 0;

  private static final int MAX_LOCAL_BYTES = 256 << 10;

  /** For each captured use, the first use of the same memory, and what is known of that. */
  private record Key(
      int kind, List<Integer> groups, List<Boolean> tracked, List<Boolean> numbers) {}

  /** Null if the launch leaves all derivatives as they are. */
  static @Nullable Derived of(
      Operation.Run run, int kind, Predicate<Allocation> tracks, Backend backend) {
    CompiledKernel original = (CompiledKernel) run.code();
    List<Allocation> memory =
        run.uses().stream()
            .limit(kind == PLAIN ? 0 : original.captured().size())
            .map(Use::allocation)
            .toList();
    Key key =
        new Key(
            kind,
            memory.stream().map(memory::indexOf).toList(),
            memory.stream().map(tracks::test).toList(),
            memory.stream().map(each -> each.holdsNumbers).toList());
    if (kind != PLAIN && !key.tracked.contains(true)) return null;
    return original
        .<Optional<Derived>>derived(key, () -> derive(original, key, backend))
        .orElse(null);
  }

  static Operation.Run plain(Operation.Run run, Backend backend) {
    return Objects.requireNonNull(of(run, PLAIN, _ -> false, backend)).bind(run, (use, _) -> use);
  }

  private static Optional<Derived> derive(CompiledKernel original, Key key, Backend backend) {
    Shadows shadows = new Shadows(wordCount(original));
    if (key.kind == PLAIN)
      return Optional.of(
          new Derived(
              new CompiledKernel(Unmark.apply(original.kernel()), backend), shadows, List.of()));
    List<Buffer> captured = original.captured();
    Map<Buffer, Integer> groups = new HashMap<>();
    Set<Buffer> tracked = new HashSet<>();
    Set<Buffer> numbers = new HashSet<>();
    Set<Buffer> aliased = new HashSet<>();
    for (int i = 0; i < captured.size(); i++) {
      groups.put(captured.get(i), key.groups.get(i));
      if (key.tracked.get(i)) tracked.add(captured.get(i));
      if (key.numbers.get(i)) numbers.add(captured.get(i));
      if (Collections.frequency(key.groups, key.groups.get(i)) > 1) aliased.add(captured.get(i));
    }
    Kernel kernel = FloatForms.narrow(PlainMatrices.apply(PlainTiles.apply(original.kernel())));
    Activity activity = new Activity(kernel, tracked, numbers, groups);
    List<Integer> outputs = activity.outputs().stream().map(captured::indexOf).sorted().toList();
    if (outputs.isEmpty()) return Optional.empty();
    Kernel derived =
        key.kind == ADJOINT
            ? AdjointPass.apply(
                kernel, activity, shadows, new MemoryAdjoints(kernel, shadows, tracked, aliased))
            : TangentPass.apply(kernel, activity, shadows, key.kind);
    long localBytes =
        Effects.of(derived.body()).in(Buffer.Space.LOCAL).stream().mapToLong(Buffer::bytes).sum();
    if (localBytes > MAX_LOCAL_BYTES)
      throw new CompileError(
          "The derivative of "
              + kernel.name()
              + " needs "
              + localBytes
              + " bytes in each thread for copies of its local arrays, and can have "
              + MAX_LOCAL_BYTES
              + ". Use smaller ones, or split the kernel.");
    return Optional.of(new Derived(new CompiledKernel(derived, backend), shadows, outputs));
  }

  private static int wordCount(CompiledKernel code) {
    IntStream scalars =
        Effects.of(code.kernel().body()).arguments().stream().mapToInt(Value.Argument::index);
    int last = IntStream.concat(scalars, IntStream.of(code.addressWords())).max().orElse(0);
    return Math.max(last + 1, LaunchWords.FIRST_CAPTURED);
  }

  /** The launch that matches one of the original's, given each use's shadow in a direction. */
  Operation.Run bind(Operation.Run original, BiFunction<Use, Integer, Use> shadowOf) {
    List<Use> uses = new ArrayList<>();
    for (int i = 0; i < code.addressWords().length; i++) {
      Shadows.Source source = shadows.source(code.addressWords()[i]);
      Use use = useAt(original, source.originalWord());
      if (source.direction() != Shadows.PRIMAL) use = shadowOf.apply(use, source.direction());
      uses.add(new Use(use.allocation(), use.offset(), code.writes(i)));
    }
    return new Operation.Run(
        code, Arrays.copyOf(original.words(), shadows.wordCount()), original.count(), uses);
  }

  /** The original's memory that it reads, each with the first line that does. */
  Map<Allocation, Instruction> needs(Operation.Run original) {
    return code.derived("loads", this::primalLoads).stream()
        .collect(
            Collectors.toMap(
                load -> useAt(original, load.access().buffer().argument()).allocation(),
                load -> load,
                (first, _) -> first));
  }

  private List<Instruction> primalLoads() {
    Map<Buffer, Instruction> first = new LinkedHashMap<>();
    Regions.forEach(
        code.kernel().body(),
        node -> {
          if (node instanceof Instruction i
              && i.accessesMemory()
              && i.access().buffer().space() == Buffer.Space.GLOBAL
              && shadows.source(i.access().buffer().argument()).direction() == Shadows.PRIMAL)
            first.putIfAbsent(i.access().buffer(), i);
        });
    return List.copyOf(first.values());
  }

  private static Use useAt(Operation.Run run, int word) {
    int[] words = run.code().addressWords();
    for (int i = 0; i < words.length; i++) {
      if (words[i] == word) return run.uses().get(i);
    }
    throw new IllegalArgumentException("No use has the word " + word);
  }
}
