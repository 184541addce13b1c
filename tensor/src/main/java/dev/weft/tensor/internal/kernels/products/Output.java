package dev.weft.tensor.internal.kernels.products;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.Strided;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a product goes: to a vector of its own, and through an epilogue to another one.
 *
 * @param products null if only the epilogue needs them
 * @param placement null if the matrices lie there by rows
 */
public record Output(
    ElementType type,
    @Nullable DeviceArray<Object> products,
    @Nullable Epilogue epilogue,
    @Nullable Placement placement) {
  /** An element-wise program that reads the product at its own index. */
  public record Epilogue(Program program, DeviceArray<Object> results) {}

  /**
   * The rows of all matrices lie a pitch apart, and each is spread out like {@code columns}.
   *
   * @param kept for each axis of that, the extent beyond which columns are dropped
   */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  public record Placement(long pitch, Strided columns, long[] kept) {}

  /** The type in which products of this one are summed. */
  static ElementType sumsOf(ElementType factors) {
    return factors == ElementType.I8 ? ElementType.I32 : factors.widened();
  }

  Device device() {
    return vector().device();
  }

  long length() {
    return vector().length();
  }

  private DeviceArray<Object> vector() {
    return epilogue != null ? epilogue.results : Objects.requireNonNull(products);
  }

  /** For results in this shape. Null unless there is one that a tile of sums can run in place. */
  @Nullable Epilogue epilogueInRegisters(long[] shape) {
    if (epilogue == null || placement != null || !epilogue.results.type().equals(type.storage()))
      return null;
    Program program = epilogue.program.inCells(shape);
    return program == null ? null : new Epilogue(program, epilogue.results.reshape(shape));
  }

  /** Whether the sums need only be stored, as they lie. */
  boolean isPlain() {
    return epilogue == null && placement == null;
  }
}
