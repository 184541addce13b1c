package dev.weft.internal.compiler.tile;

import java.util.List;

/**
 * What the host does at each launch for a kernel's bulk copies.
 *
 * @param conditions a launch that fails one needs the kernel without bulk copies
 * @param persistentBlocks the most blocks to start on each multiprocessor, which then take the
 *     grid's in turn, or 0 to start the whole grid
 * @param cluster how many blocks start together. A launch has a multiple of that many
 */
public record BulkCopies(
    List<TensorMap> maps, List<Multiples.Condition> conditions, int persistentBlocks, int cluster) {
  public static final BulkCopies NONE = new BulkCopies(List.of(), List.of(), 0, 1);

  /** They take 128 bytes each of a launch's parameters. */
  public static final int MAX_MAPS = 16;

  /** Whether a launch's sizes and strides allow them. Its addresses must be aligned too. */
  public boolean suit(long[] words) {
    for (Multiples.Condition condition : conditions) {
      if (!condition.holds(words)) return false;
    }
    for (TensorMap map : maps) {
      if (!map.optional() && !map.suits(words)) return false;
    }
    return true;
  }
}
