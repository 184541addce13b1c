package dev.weft.tensor.internal.linalg;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.graph.Lease;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.batched.Batch;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Brings tensors to the kernels for small matrices, which read views in place. The results refuse a
 * gradient. The caller has a scope.
 */
final class SmallMatrices {
  /** The kinds of work, with the measured sizes up to which the kernels beat the libraries. */
  enum Work {
    LU(64 * 64, 200 << 10, 0.65),
    CHOLESKY(96 * 96, 256 << 10, 0.8),
    QR(48 * 48, 128 << 10, 1.5),
    SVD(12 * 12, 110 << 10, 1.4),
    EIGEN(14 * 14, 33 << 10, 1.75);

    /** Keeps the kernels' counts within an int, and their scratch memory modest. */
    private static final long MAX_ELEMENTS = 1 << 20;

    private final long hostElements;
    private final double gpuBytes;
    private final double growth;

    /**
     * @param hostElements of a matrix on a CPU, where a complex one counts twice
     * @param gpuBytes of a single matrix on a GPU
     * @param growth the power of the bytes by which the kernel then falls behind
     */
    Work(long hostElements, double gpuBytes, double growth) {
      this.hostElements = hostElements;
      this.gpuBytes = gpuBytes;
      this.growth = growth;
    }

    boolean suits(Value a) {
      return suits(a, false);
    }

    /**
     * @param complete whether a factor is a square of the longer side
     */
    boolean suits(Value a, boolean complete) {
      if (a.size() == 0) return false;
      long longer = Math.max(a.extent(-2), a.extent(-1));
      long other = complete ? longer : Math.min(a.extent(-2), a.extent(-1));
      if (longer > MAX_ELEMENTS / other) return false;
      // Only the kernels can be recorded.
      if (a.device().isRecording()) return true;
      ElementType type = Matrices.typeFor(a.type());
      if (!Tuning.SMALL_MATRICES.cooperates(a.device()))
        return longer * other * (type.isComplex() ? 2 : 1) <= hostElements;
      // A library takes one matrix after another, and a kernel one on each multiprocessor.
      long count = Extents.size(ProductOps.batchOf(a));
      long atOnce = Math.min(count, a.device().capabilities().multiprocessors());
      return Math.pow((double) (longer * other * type.storage().bytes()) / gpuBytes, growth)
          <= (double) atOnce;
    }
  }

  interface Solver {
    void solve(SmallMatrices small, @Nullable Batch<Object> sides, Batch<Object> solutions);
  }

  private final Lease lease;

  private SmallMatrices(Lease lease) {
    this.lease = lease;
  }

  /** Memory for a result that is computed from these inputs. */
  static Value output(ElementType type, long[] shape, Value... inputs) {
    return Autograd.refusing(
        Matrices.OPERATION,
        List.of(inputs),
        () -> Results.computed(inputs[0].device(), type, shape, _ -> {}));
  }

  /** The same, with this shape for each of a's matrices. */
  static Value outputForEach(Value a, ElementType type, long... shape) {
    return output(type, Extents.append(ProductOps.batchOf(a), shape), a);
  }

  /**
   * Runs a kernel on a's matrices. For a single one it waits, so that the call itself throws.
   *
   * @param result a tensor with elements that the kernel writes
   */
  static void launch(Value a, Value result, Consumer<SmallMatrices> work) {
    Device device = a.device();
    try (Lease lease = Lease.open(device);
        var _ = Scope.open()) {
      Derivatives.untaped(device, () -> work.accept(new SmallMatrices(lease)));
    }
    if (Extents.size(ProductOps.batchOf(a)) > 1 || device.isRecording()) return;
    Object _ = result.node().array().load(0);
  }

  /**
   * The solutions of systems, whose batches broadcast.
   *
   * @param b a vector or matrices, or null for the identity
   */
  static Value solutions(Value a, @Nullable Value b, ElementType type, Solver solver) {
    long n = a.extent(-1);
    long[] batch = b == null ? ProductOps.batchOf(a) : Matrices.batchOfSystem(a, b);
    boolean vector = b != null && b.rank() == 1;
    long count = b == null ? n : vector ? 1 : b.extent(-1);
    long[] shape = Extents.append(batch, n, count);
    Value x = output(type, vector ? Extents.append(batch, n) : shape, a, b == null ? a : b);
    if (x.size() == 0) return x;
    UnaryOperator<Strided> columns =
        at ->
            (vector ? at.insert(1, 1, 0) : at)
                .broadcast(Extents.append(batch, a.extent(-2), count));
    launch(
        a,
        x,
        small ->
            solver.solve(
                small,
                b == null ? null : small.view(b.as(type), columns),
                small.view(x, _ -> Strided.dense(shape))));
    return x;
  }

  /** The matrices of the last two axes, in the type that they are factored in. */
  Batch<Object> matrices(Value a) {
    return stored(a.as(Matrices.typeFor(a.type())));
  }

  /** The same in the tensor's own type, whose boxes the caller names. */
  @SuppressWarnings("unchecked") // As in ElementType.
  <T> Batch<T> stored(Value a) {
    return (Batch<T>) view(a, layout -> layout);
  }

  /** The vectors of the last axis, as matrices of one row. */
  @SuppressWarnings("unchecked") // As in ElementType.
  <T> Batch<T> rows(Value x) {
    return (Batch<T>) view(x, layout -> layout.insert(layout.rank() - 1, 1, 0));
  }

  /** The elements, as matrices of one element. */
  Batch<Object> numbers(Value x) {
    return view(x, layout -> layout.insert(x.rank(), 1, 0).insert(x.rank(), 1, 0));
  }

  private Batch<Object> view(Value x, UnaryOperator<Strided> rearrange) {
    Lease.Place place = lease.place(x.node(), _ -> true);
    DeviceArray<Object> memory = place.memory();
    return Batch.of(
        memory.isContiguous() ? memory : memory.copy().reshape(memory.length()),
        rearrange.apply(place.layout()));
  }
}
