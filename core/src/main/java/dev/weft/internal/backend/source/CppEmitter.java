package dev.weft.internal.backend.source;

import dev.weft.internal.compiler.Pipelines;
import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import dev.weft.internal.compiler.passes.GridSchedule;
import dev.weft.internal.compiler.passes.Polling;
import dev.weft.internal.compiler.tile.BulkCopies;
import dev.weft.internal.compiler.tile.TeamPlan;
import dev.weft.internal.compiler.tile.TensorMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes the function around a kernel's statements: its parameters and its memory. */
public final class CppEmitter {
  /** Both vendors pass at most 4 KiB of parameters. */
  public static final int MAX_PARAMETERS = 512;

  private final Kernel kernel;
  private final BulkCopies copies;
  private final Effects effects;
  private final Names names = new Names();
  private final Map<Integer, CppSource.Parameter> parameters = new TreeMap<>();
  private final StringBuilder prologue = new StringBuilder();

  private CppEmitter(Kernel kernel, BulkCopies copies) {
    this.copies = copies;
    this.kernel = kernel;
    effects = Effects.of(kernel.body());
  }

  /**
   * Schedules a kernel for a GPU and writes it.
   *
   * @param overlapping the buffers that share memory with another, where one of them is written
   */
  public static CppSource emit(
      Kernel kernel, Set<Buffer> overlapping, Dialect dialect, Machine machine) {
    TeamPlan teams = TeamPlan.of(kernel, machine, overlapping);
    CppEmitter emitter =
        new CppEmitter(
            Pipelines.forGpu(kernel, machine, overlapping, teams),
            teams == null ? BulkCopies.NONE : teams.copies());
    if (machine.has(Feature.EARLY_LAUNCH)) emitter.awaitEarlier(kernel);
    return emitter.write(overlapping, dialect, machine.waveSize());
  }

  /** The waiting blocks of the next kernel could keep out the one that a poll waits for. */
  private void awaitEarlier(Kernel written) {
    prologue.append("  if (!awaitEarlierKernel()) return;\n");
    if (Polling.loops(written.body()).isEmpty()) prologue.append("  admitNextKernel();\n");
  }

  /** C++ that compiles only if a function's parameters fit these primitives, or are pointers. */
  public static String parameterCheck(String symbol, List<Class<?>> arguments) {
    StringJoiner kinds = new StringJoiner(", ");
    for (Class<?> type : arguments)
      kinds.add(
          Integer.toString(
              type.isPrimitive()
                  ? Element.of(type).bytes() * (Type.of(type).isFloating() ? -1 : 1)
                  : 0));
    String names =
        arguments.stream()
            .map(type -> type.isPrimitive() ? type.getName() : "array")
            .collect(Collectors.joining(", "));
    return """

        namespace weft_check {
        template <class T> struct Kind { static const int value = T(0.5) == T(0) || sizeof(T) == 1 ? int(sizeof(T)) : -int(sizeof(T)); };
        template <class T> struct Kind<T*> { static const int value = 0; };
        template <class T> struct Kind<T* __restrict__> { static const int value = 0; };
        template <int...> struct Kinds {};
        template <class F, class Given> struct Fits { static const bool value = false; };
        template <class... P> struct Fits<void(P...), Kinds<Kind<P>::value...>> { static const bool value = true; };
        }
        static_assert(weft_check::Fits<decltype(%s), weft_check::Kinds<%s>>::value, "%s does not take (%s)");
        """
        .formatted(symbol, kinds, symbol, names);
  }

  private CppSource write(Set<Buffer> overlapping, Dialect dialect, int waveSize) {
    for (Value.Argument argument : effects.arguments()) {
      parameters.put(
          argument.index(),
          new CppSource.Parameter(
              argument.index(),
              Expressions.type(argument.type()),
              names.of(argument),
              Element.of(argument.type()).bytes()));
    }
    for (Buffer buffer : effects.in(Buffer.Space.GLOBAL))
      declareGlobal(buffer, overlapping.contains(buffer));
    if (kernel.canFault()) declareFaults();
    int maps = copies.maps().size();
    if (parameters.size() + maps * TensorMap.BYTES / Long.BYTES > MAX_PARAMETERS)
      throw new CompileError(
          kernel.name()
              + " captures "
              + parameters.size()
              + " values, and a GPU takes at most "
              + MAX_PARAMETERS
              + ". Put them in an array.");
    for (int map = 0; map < maps; map++)
      parameters.put(
          map - maps,
          new CppSource.Parameter(
              map - maps,
              "const __grid_constant__ TensorMap",
              TeamCalls.mapName(map),
              TensorMap.BYTES));
    if (Regions.any(
        kernel.body(), node -> node instanceof Instruction i && TeamCalls.writes(i.op())))
      prologue.append("  char* const shared = sharedPages;\n");
    else if (!effects.in(Buffer.Space.SHARED).isEmpty()
        || Regions.has(kernel.body(), Op.MATRIX_PRODUCT))
      prologue.append(
          "  extern __shared__ Chunk sharedChunks[];\n  char* const shared = (char*) sharedChunks;\n");
    for (Buffer local : effects.in(Buffer.Space.LOCAL))
      prologue.append("  Local<" + local.bytes() + "> " + names.of(local) + ";\n");
    effects.in(Buffer.Space.TABLE).forEach(this::declareTable);

    Form form = kernel.form();
    String symbol = "weft_" + Names.identifier(kernel.name());
    String bounds =
        GridSchedule.blockSize(form) + (form.minBlocks() > 0 ? ", " + form.minBlocks() : "");
    String signature =
        parameters.values().stream()
            .map(p -> "\n    " + p.type() + " " + p.name())
            .collect(Collectors.joining(","));
    String function =
        "extern \"C\" __global__ void "
            + (copies.cluster() > 1 ? "__cluster_dims__(" + copies.cluster() + ", 1, 1) " : "")
            + "WEFT_BOUNDS("
            + bounds
            + ") "
            + symbol
            + "("
            + signature
            + ") {\n"
            + prologue
            + Statements.write(names, kernel.body())
            + "}\n";
    return new CppSource(
        dialect,
        waveSize,
        symbol,
        function,
        List.copyOf(parameters.values()),
        GridSchedule.blockSize(form),
        kernel.sharedBytes(),
        copies);
  }

  private void declareGlobal(Buffer buffer, boolean overlaps) {
    boolean written = effects.written().contains(buffer);
    // A compiler may move a restricted access across a barrier or a fence.
    boolean restricted =
        !overlaps
            && !effects.ordered().contains(buffer)
            && !Regions.any(
                kernel.body(), node -> node instanceof Instruction i && synchronizes(i, written));
    String name = names.of(buffer);
    parameters.put(
        buffer.argument(),
        new CppSource.Parameter(
            buffer.argument(),
            (written ? "char*" : "const char*") + (restricted ? " __restrict__" : ""),
            name,
            Long.BYTES));
    if (buffer.aligned()) prologue.append("  " + name + " = aligned(" + name + ");\n");
  }

  /**
   * Whether the instruction can show others' writes to a buffer, by this launch only if it writes
   * it.
   */
  private static boolean synchronizes(Instruction i, boolean written) {
    if (i.op() == Op.BARRIER || i.op() == Op.LANE_BARRIER || i.op() == Op.CONSUMER_BARRIER)
      return written;
    if (!i.accessesMemory()) return i.op() == Op.FENCE;
    Access access = i.access();
    boolean withinLaunch =
        access.reach() == Reach.BLOCK || access.buffer().argument() == LaunchWords.CONTROL;
    return access.order() != Order.PLAIN
        && access.order() != Order.OPAQUE
        && (written || !withinLaunch);
  }

  private void declareFaults() {
    parameters.put(
        LaunchWords.SERIAL,
        new CppSource.Parameter(LaunchWords.SERIAL, "u64", "serial", Long.BYTES));
    parameters.put(
        LaunchWords.FIRST_FAULT,
        new CppSource.Parameter(LaunchWords.FIRST_FAULT, "u64*", "firstFault", Long.BYTES));
    parameters.put(
        LaunchWords.FAULT_RECORD,
        new CppSource.Parameter(LaunchWords.FAULT_RECORD, "u64*", "faultRecord", Long.BYTES));
    prologue.append("  const Faults faults = {serial, firstFault, faultRecord};\n");
  }

  private void declareTable(Buffer table) {
    String name = names.of(table);
    prologue.append("  static __device__ const u64 " + name + "_words[] = {");
    for (int i = 0; i < table.contents().length; i++)
      prologue
          .append(i % 4 == 0 ? "\n      " : " ")
          .append("0x")
          .append(Long.toHexString(table.contents()[i]))
          .append("ull,");
    prologue.append(
        "\n  };\n  const char* const " + name + " = (const char*) " + name + "_words;\n");
  }
}
