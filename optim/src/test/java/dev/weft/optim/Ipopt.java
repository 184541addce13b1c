package dev.weft.optim;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.weft.F64Array;
import dev.weft.optim.internal.model.Shape;
import dev.weft.testing.Tools;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The libipopt.so that WEFT_IPOPT names, with its default options and its last results. */
@SuppressWarnings("restricted")
final class Ipopt {
  /** Zero for an optimum, and one for an acceptable point. */
  int status;

  int iterations;
  long evaluationNanos;

  private final Arena arena = Arena.ofAuto();
  private final SymbolLookup ipopt = load();

  private static SymbolLookup load() {
    String library = System.getenv().getOrDefault("WEFT_IPOPT", "");
    Tools.assume(Files.isRegularFile(Path.of(library)), "The libipopt.so that WEFT_IPOPT names");
    return SymbolLookup.libraryLookup(Path.of(library), Arena.global());
  }

  /** Gives the objective. */
  double solve(DeviceProblem problem) throws Throwable {
    Shape shape = problem.shape().contents;
    F64Array x = F64Array.zeros(problem.device(), shape.variableCount());
    F64Array multipliers = F64Array.zeros(problem.device(), shape.constraintCount());
    evaluationNanos = 0;
    Object handle =
        call(
            ADDRESS,
            "CreateIpoptProblem",
            shape.variableCount(),
            doubles(shape.variables.lower),
            doubles(shape.variables.upper),
            shape.constraintCount(),
            doubles(shape.constraints.lower),
            doubles(shape.constraints.upper),
            shape.jacobian.count(),
            shape.hessian.count(),
            0,
            callback(
                "ipbpp", a -> evaluate(x, a[1], a[3], 1, out -> out.set(0, problem.objective(x)))),
            callback(
                "ipbipp",
                a ->
                    evaluate(
                        x, a[1], a[4], multipliers.length(), out -> problem.constraints(x, out))),
            callback(
                "ipbpp", a -> evaluate(x, a[1], a[3], x.length(), out -> problem.gradient(x, out))),
            callback(
                "ipbiipppp",
                a -> {
                  if (a[7].equals(MemorySegment.NULL)) describe(shape.jacobian, a[5], a[6]);
                  else
                    evaluate(
                        x, a[1], a[7], shape.jacobian.count(), out -> problem.jacobian(x, out));
                }),
            callback(
                "ipbdipbipppp",
                a -> {
                  if (a[10].equals(MemorySegment.NULL)) {
                    describe(shape.hessian, a[8], a[9]);
                    return;
                  }
                  multipliers.copyFrom(sized(a[5], multipliers.length() * Double.BYTES));
                  evaluate(
                      x,
                      a[1],
                      a[10],
                      shape.hessian.count(),
                      out -> problem.hessian(x, (Double) a[3], multipliers, out));
                }));
    call(JAVA_BOOLEAN, "AddIpoptIntOption", handle, arena.allocateFrom("print_level"), 0);
    set(handle, "sb", "yes");
    if (shape.estimated > 0) set(handle, "hessian_approximation", "limited-memory");
    call(
        JAVA_BOOLEAN,
        "SetIntermediateCallback",
        handle,
        callback("iiddddddddip", a -> iterations = (Integer) a[1]));
    MemorySegment objective = doubles(0);
    MemorySegment none = MemorySegment.NULL;
    status =
        (Integer)
            call(
                JAVA_INT,
                "IpoptSolve",
                handle,
                doubles(shape.start),
                none,
                objective,
                none,
                none,
                none,
                none);
    return objective.get(JAVA_DOUBLE, 0);
  }

  private void set(Object handle, String option, String value) throws Throwable {
    call(
        JAVA_BOOLEAN,
        "AddIpoptStrOption",
        handle,
        arena.allocateFrom(option),
        arena.allocateFrom(value));
  }

  private void evaluate(
      F64Array x, Object at, Object target, long length, Consumer<F64Array> function) {
    long start = System.nanoTime();
    x.copyFrom(sized(at, x.length() * Double.BYTES));
    try (F64Array values = F64Array.uninitialized(x.device(), length)) {
      function.accept(values);
      values.copyInto(sized(target, length * Double.BYTES));
    }
    evaluationNanos += System.nanoTime() - start;
  }

  private static void describe(Shape.Coordinates places, Object rows, Object columns) {
    long bytes = (long) places.count() * Integer.BYTES;
    sized(rows, bytes).copyFrom(MemorySegment.ofArray(places.rows));
    sized(columns, bytes).copyFrom(MemorySegment.ofArray(places.columns));
  }

  private static MemorySegment sized(Object pointer, long bytes) {
    return ((MemorySegment) pointer).reinterpret(bytes);
  }

  private MemorySegment doubles(double... values) {
    return arena.allocateFrom(JAVA_DOUBLE, values);
  }

  private Object call(MemoryLayout result, String name, Object... arguments) throws Throwable {
    MemoryLayout[] layouts =
        Stream.of(arguments)
            .map(a -> a instanceof Integer ? JAVA_INT : ADDRESS)
            .toArray(MemoryLayout[]::new);
    return Linker.nativeLinker()
        .downcallHandle(ipopt.findOrThrow(name), FunctionDescriptor.of(result, layouts))
        .invokeWithArguments(arguments);
  }

  /**
   * A C function that gives true, with a letter for each int, double, bool and pointer it takes.
   */
  private MemorySegment callback(String letters, Consumer<Object[]> body)
      throws ReflectiveOperationException {
    MemoryLayout[] kinds = {JAVA_INT, JAVA_DOUBLE, JAVA_BOOLEAN, ADDRESS};
    FunctionDescriptor descriptor =
        FunctionDescriptor.of(
            JAVA_BOOLEAN,
            letters.chars().mapToObj(c -> kinds["idbp".indexOf(c)]).toArray(MemoryLayout[]::new));
    var accept =
        MethodHandles.lookup()
            .findVirtual(Consumer.class, "accept", MethodType.methodType(void.class, Object.class))
            .bindTo(body)
            .asCollector(Object[].class, letters.length());
    var succeeding =
        MethodHandles.filterReturnValue(accept, MethodHandles.constant(boolean.class, true));
    return Linker.nativeLinker()
        .upcallStub(succeeding.asType(descriptor.toMethodType()), descriptor, Arena.global());
  }
}
