package dev.weft.internal.lang;

import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Reach;

/** A wave's matrix product where the JVM runs the kernel. Each lane does its own elements. */
final class JvmMatrices {
  private static final int SIDE = 16;

  record Factor(Memory memory, MatrixFormat format, int rowStride, int columnStride) {
    double get(int row, int column) {
      long word =
          load(memory, format.factor(), (long) row * rowStride + (long) column * columnStride);
      return switch (format) {
        case F16 -> Float.float16ToFloat((short) word);
        case BF16 -> Float.intBitsToFloat((int) word << Short.SIZE);
        case TF32, F32 -> Float.intBitsToFloat((int) word);
        case F64 -> Double.longBitsToDouble(word);
        case I8 -> (byte) word;
      };
    }
  }

  private JvmMatrices() {}

  static void addProduct(Memory sums, Factor left, Factor right, int rows, int columns, int depth) {
    int ofSquare = SIDE * SIDE / Intrinsics.waveSize();
    Element element = left.format.sum();
    for (int slot = 0; slot < rows * columns / Intrinsics.waveSize(); slot++) {
      int place = Intrinsics.matrixPlace(slot % ofSquare);
      int row = slot / ofSquare / (columns / SIDE) * SIDE + place / SIDE;
      int column = slot / ofSquare % (columns / SIDE) * SIDE + place % SIDE;
      long sum = load(sums, element, slot);
      for (int k = 0; k < depth; k++)
        sum = add(element, sum, left.get(row, k) * right.get(k, column));
      sums.access(Op.STORE, element, Order.PLAIN, Reach.BLOCK, slot, sum, 0);
    }
  }

  private static long add(Element element, long sum, double term) {
    return switch (element) {
      case F32 -> Float.floatToRawIntBits(Float.intBitsToFloat((int) sum) + (float) term);
      case F64 -> Double.doubleToRawLongBits(Double.longBitsToDouble(sum) + term);
      default -> (int) sum + (int) term;
    };
  }

  private static long load(Memory memory, Element element, long index) {
    return memory.access(Op.LOAD, element, Order.PLAIN, Reach.BLOCK, index, 0, 0);
  }
}
