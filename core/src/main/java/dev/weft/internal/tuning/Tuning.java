package dev.weft.internal.tuning;

import dev.weft.Device;
import dev.weft.internal.compiler.passes.GridSchedule;

/**
 * How each family of the libraries' kernels is laid over a device.
 *
 * <p>A family has up to two schedules that share its arithmetic. In one, the threads of a block
 * cooperate through shared memory and lane operations. In the other, each index of a {@code
 * forEach} takes a row or a chunk alone. The block sizes were measured on Hopper. They are
 * constants of the kernels, and so are the same on every device.
 */
public enum Tuning {
  /** Reductions, scans and selections of whole arrays. */
  SCAN(512),
  HISTOGRAM(512),
  /** A pass of a radix sort over a whole array. */
  RADIX_SORT(384),
  /** The count of all digits before those passes. */
  DIGIT_COUNT(512),
  SEGMENT_SORT,
  RANK_SORT(256),
  TOP_K(512),
  /** Binary searches for many keys. */
  SEARCH(512),

  /** Lazy tensor expressions. */
  FUSION,
  /** Reductions and scans along an axis of a tensor. */
  ROW_REDUCTION(256),
  TRANSPOSE(256),
  /** Dense products, and convolutional layers as such. */
  PRODUCT,
  ATTENTION,
  /** Factorizations of batches of small matrices. */
  SMALL_MATRICES,
  /** Nearest neighbours by measuring every distance. */
  NEAREST(128),
  /** Convolutions and other windows that slide. */
  WINDOW(256),
  /** Recursive filters. */
  RECURRENCE,

  /** Sparse matrix times vector, and the vector passes of Krylov methods. */
  SPMV(256),
  BLOCK_SPMV(256),
  /** A whole Krylov solve in one kernel. */
  RESIDENT_SOLVE(512),
  /** Incomplete factorizations and their solves, level by level. */
  LEVELS(256),
  /** The block size is for the columns of an LU factor that have the most work. */
  LU_REFACTOR(128),
  /** A block has 32 groups of 32 lanes. */
  LU_SOLVE(1024),
  /** Sparse times dense matrix. */
  SPMM(128),
  /** Dense products at the places of a pattern. */
  SDDMM(128),

  /** Totals up a bounding volume hierarchy. */
  BVH_REFIT(256),
  /** Integration of finite-element forms, and the sums into their matrix. */
  ASSEMBLY;

  private final int blockSize;

  /** For a family whose blocks follow from its data, or that has only a {@code forEach}. */
  Tuning() {
    this(GridSchedule.BLOCK_SIZE);
  }

  Tuning(int blockSize) {
    this.blockSize = blockSize;
  }

  /** The threads in a block of the cooperative schedule. */
  public int blockSize() {
    return blockSize;
  }

  /** The threads of a block that a CPU runs as one vector, or as two. */
  public static final int VECTOR = 16;

  /** Whether a device runs such a block in the lanes of its vectors. */
  public static boolean hasVectors(Device device) {
    return device.capabilities().vectorLanes() > 1;
  }

  /** Likewise, and not for a graph, which may be saved for a device of another kind. */
  public static boolean hasVectorsOutsideGraph(Device device) {
    return hasVectors(device) && !device.isRecording();
  }

  /** Whether a device takes the cooperative schedule. */
  public boolean cooperates(Device device) {
    return device.capabilities().hardwareLanes();
  }
}
