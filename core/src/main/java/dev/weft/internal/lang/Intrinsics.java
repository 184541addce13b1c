package dev.weft.internal.lang;

import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Reach;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Everything but memory access that the kernel API cannot write in Java. */
public final class Intrinsics {
  private Intrinsics() {}

  /** Whether the calling code is outside {@code @Unchecked}. */
  public static boolean checked() {
    return true;
  }

  /** Whether a group must be counted at a collective, since one of its threads may have left. */
  public static boolean countsGroups() {
    return true;
  }

  /** {@code Objects.checkIndex}, in checked code. */
  public static void checkIndex(long index, long length) {
    Objects.checkIndex(index, length);
  }

  /** Makes it a compile error if {@code value}, described by {@code what}, is not a constant. */
  public static int constant(int value, String what) {
    return value;
  }

  public static int threadIndex() {
    return thread().threadIndex();
  }

  public static int blockIndex() {
    return thread().blockIndex();
  }

  public static int blockCount() {
    return thread().blockCount();
  }

  public static int ticket() {
    return thread().blockIndex();
  }

  public static int blockSize() {
    return thread().form().blockSize();
  }

  public static boolean resident() {
    return thread().form().resident();
  }

  public static int waveSize() {
    return thread().machine().waveSize();
  }

  public static boolean barrier() {
    return thread().meet(Op.BARRIER, blockSize(), 0, 0) != 0;
  }

  public static void laneBarrier(int width) {
    thread().meet(Op.LANE_BARRIER, width, 0, 0);
  }

  public static boolean laneCount(int width) {
    return thread().meet(Op.LANE_COUNT, width, 0, 0) != 0;
  }

  public static long shuffle(Op op, int width, boolean wide, long word, int rank) {
    return thread().meet(op, width, word, rank);
  }

  public static long ballot(int width, boolean condition) {
    return thread().meet(Op.BALLOT, width, condition ? 1 : 0, 0);
  }

  public static long match(int width, boolean wide, long word) {
    return thread().meet(Op.MATCH, width, word, 0);
  }

  /** See {@link Op#MATRIX_PLACE}. */
  public static int matrixPlace(int slot) {
    return slot * waveSize() + threadIndex() % waveSize();
  }

  /** See {@link Op#MATRIX_PRODUCT}. */
  public static void matrixProduct(
      Memory sums,
      Memory left,
      Memory right,
      MatrixFormat format,
      int rows,
      int columns,
      int depth,
      int leftRowStride,
      int leftColumnStride,
      int rightRowStride,
      int rightColumnStride) {
    JvmMatrices.addProduct(
        sums,
        new JvmMatrices.Factor(left, format, leftRowStride, leftColumnStride),
        new JvmMatrices.Factor(right, format, rightRowStride, rightColumnStride),
        rows,
        columns,
        depth);
  }

  /** The block's memory for this chain of calls. */
  public static Memory shared(int bytes) {
    List<String> chain =
        StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .map(f -> f.getClassName() + f.getMethodName() + f.getByteCodeIndex())
                        .toList());
    return thread().shared(List.of(chain, bytes), bytes);
  }

  /** The block's tile for this chain of calls. Its elements are at {@link #tileMemory}. */
  public static Memory sharedTile(int rows, int columns, int bytes) {
    return shared(bytes);
  }

  /** See {@link Op#TILE_OFFSET}. */
  public static Memory tileMemory(Memory tile) {
    return tile;
  }

  /** See {@link Op#TILE_SWIZZLE}. */
  public static int tileSwizzle(Memory tile) {
    return 0;
  }

  /** Has every accumulator of the kernel laid out so that each of its rows lies in one wave. */
  public static void needWholeRows() {}

  /**
   * Whether the kernel calls {@link #needWholeRows} anywhere. The JVM cannot look ahead, and
   * assumes so.
   */
  public static boolean needsWholeRows() {
    return true;
  }

  /** See {@link Op#MATRIX_TEAM}. */
  public static int matrixTeam(int rows, int columns) {
    return 1;
  }

  /** See {@link Op#MATRIX_PART}. */
  public static int matrixPart(int rows, int columns, int ofOneWave) {
    return ofOneWave;
  }

  /**
   * Runs {@code plain}, unless the compiler has a better way to do the operation.
   *
   * @param operands a record of the operation's operands: primitives, pointers and such records
   */
  public static void tileOperation(Op op, @Nullable Record operands, Runnable plain) {
    plain.run();
  }

  /** Memory of the block that all callers who ask for this size share. */
  public static Memory sharedScratch(int bytes) {
    return thread().shared(bytes, bytes);
  }

  /** Zeroed memory of the thread. */
  public static Memory local(int bytes) {
    return Memory.onHeap(bytes);
  }

  public static Memory uninitializedLocal(int bytes) {
    return Memory.onHeap(bytes);
  }

  /** See {@link LaunchWords#CONTROL}. */
  public static Memory control() {
    return thread().control();
  }

  public static void fence(Reach reach) {
    VarHandle.fullFence();
  }

  public static float detach(float value) {
    return value;
  }

  public static double detach(double value) {
    return value;
  }

  /** Whether derivatives may be taken of the calling kernel. */
  public static boolean differentiates() {
    return false;
  }

  /** {@code value}, which derivatives take to change as {@code twin} does. */
  public static float withDerivativeOf(float value, float twin) {
    return value;
  }

  public static double withDerivativeOf(double value, double twin) {
    return value;
  }

  public static double withoutDerivativeWhere(double value, boolean condition, String reason) {
    return value;
  }

  /** See {@link Op#NO_DERIVATIVE}. The reason is a constant. */
  public static float withoutDerivativeWhere(float value, boolean condition, String reason) {
    return value;
  }

  /** Gives the function's value, and hands it its derivatives up to a constant order of 0 to 2. */
  @SuppressWarnings("DoNotCallSuggester") // Kernels call it.
  public static double differentiate(Partials function, int order) {
    throw new UnsupportedOperationException("Derivatives of code can only be taken in a kernel");
  }

  /** The innermost function of this class that is being differentiated, if any. */
  public static <P extends Partials> @Nullable P enclosing(Class<P> type) {
    return null;
  }

  /** A constant, which is the same for keys that the function computes alike. */
  public static int variableNumber(Partials function, int key) {
    return key;
  }

  /** {@code value}, as the function's variable with that number. */
  public static double variable(Partials function, int number, double value) {
    return value;
  }

  /** Gives {@code record}, and has the compiler remember {@code note} with its very components. */
  public static <R extends Record> R attach(R record, Record note) {
    return record;
  }

  /** The note on a record, or null where the compiler cannot tell that it is the same one. */
  public static @Nullable Record attached(Record record) {
    return null;
  }

  public static boolean inKernel() {
    return JvmThread.CURRENT.isBound();
  }

  public static void spinWait(int nanos) {
    if (JvmThread.CURRENT.isBound()) thread().poll();
    else Thread.onSpinWait();
  }

  /** Makes it a compile error to reach this point in a kernel. */
  public static void hostOnly() {}

  /** Hints the loop around the call. */
  public static void unroll(int factor) {}

  /** Calls a record's canonical constructor with boxed components. */
  public static Object newRecord(Constructor<?> canonical, Object[] components) {
    try {
      return canonical.newInstance(components);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads a record's field, boxed. */
  public static Object component(Field field, Object record) {
    try {
      return field.get(record);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static JvmThread thread() {
    return JvmThread.CURRENT.orElseThrow(
        () -> new IllegalStateException("This method can only be called inside a kernel"));
  }
}
