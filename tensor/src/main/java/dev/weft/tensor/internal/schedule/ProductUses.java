package dev.weft.tensor.internal.schedule;

import dev.weft.Device;
import java.util.BitSet;
import java.util.Objects;

/**
 * Guesses whether a product will be needed again after its epilogue. Most are only a step on the
 * way, and storing a large one costs about a sixth of the kernel's time. One that does come back is
 * computed twice, and those that look like it are stored from then on.
 */
public final class ProductUses {
  /** Smaller ones stay in the cache, and may have their depth split among blocks. */
  private static final long LEAST_SIZE = 1 << 22;

  /** Looks that collide cost only a store. */
  private static final int LOOKS = 1 << 14;

  private static final BitSet CAME_BACK = new BitSet(LOOKS);

  private ProductUses() {}

  /** What tells a product with this epilogue from the program's other ones. */
  public static <N extends Expression<N>> int lookOf(Device device, N product, Fusion<N> epilogue) {
    long left = product.operand(0).size();
    long right = product.operand(1).size();
    return Math.floorMod(
        Objects.hash(device.toString(), product.size(), left, right, epilogue.weight()), LOOKS);
  }

  /** A product that stays lazy keeps its factors, so those must be no larger than itself. */
  public static synchronized <N extends Expression<N>> boolean mayStayLazy(N product, int look) {
    long factor = Math.max(product.operand(0).size(), product.operand(1).size());
    return product.size() >= Math.max(LEAST_SIZE, factor) && !CAME_BACK.get(look);
  }

  public static synchronized void cameBack(int look) {
    CAME_BACK.set(look);
  }
}
