package dev.weft.internal.compiler.ir;

import static dev.weft.internal.compiler.ir.Op.Kind.ARITHMETIC;
import static dev.weft.internal.compiler.ir.Op.Kind.COLLECTIVE;
import static dev.weft.internal.compiler.ir.Op.Kind.COMPARISON;
import static dev.weft.internal.compiler.ir.Op.Kind.FUNCTION;
import static dev.weft.internal.compiler.ir.Op.Kind.MARK;
import static dev.weft.internal.compiler.ir.Op.Kind.MEMORY;
import static dev.weft.internal.compiler.ir.Op.Kind.PIPELINE;
import static dev.weft.internal.compiler.ir.Op.Kind.POSITION;
import static dev.weft.internal.compiler.ir.Op.Kind.SIGNAL;
import static dev.weft.internal.compiler.ir.Op.Kind.TILE;

import java.util.Locale;

/** The operations. Each means what Java's operator or method of that name means. */
public enum Op {
  ADD(ARITHMETIC),
  SUB(ARITHMETIC),
  MUL(ARITHMETIC),
  /** An integer divisor is not zero, here and in the next three. */
  DIV(ARITHMETIC),
  REM(ARITHMETIC),
  DIVIDE_UNSIGNED(ARITHMETIC),
  REMAINDER_UNSIGNED(ARITHMETIC),
  NEG(ARITHMETIC),
  AND(ARITHMETIC),
  OR(ARITHMETIC),
  XOR(ARITHMETIC),
  SHL(ARITHMETIC),
  SHR(ARITHMETIC),
  USHR(ARITHMETIC),
  MIN(ARITHMETIC),
  MAX(ARITHMETIC),
  ABS(ARITHMETIC),
  FMA(ARITHMETIC),
  MULTIPLY_HIGH(ARITHMETIC),
  UNSIGNED_MULTIPLY_HIGH(ARITHMETIC),
  BIT_COUNT(ARITHMETIC),
  NUMBER_OF_LEADING_ZEROS(ARITHMETIC),
  NUMBER_OF_TRAILING_ZEROS(ARITHMETIC),
  REVERSE(ARITHMETIC),
  /** (condition, if true, if false). */
  SELECT(ARITHMETIC),
  /** Java's cast to the instruction's type. */
  CONVERT(ARITHMETIC),
  BITCAST(ARITHMETIC),
  FLOAT16_TO_FLOAT(ARITHMETIC),
  FLOAT_TO_FLOAT16(ARITHMETIC),
  /** (float): the bits of the nearest float that bf16 holds. Only the emitter of C++ sees it. */
  ROUND_TO_BFLOAT16(ARITHMETIC),
  /** Its upper half, sign-extended, for a store. A GPU converts two neighbours at once. */
  FLOAT_TO_BFLOAT16(ARITHMETIC),

  EQ(COMPARISON),
  NE(COMPARISON),
  LT(COMPARISON),
  LE(COMPARISON),
  LT_UNSIGNED(COMPARISON),
  NOT(COMPARISON),

  SQRT(FUNCTION),
  FLOOR(FUNCTION),
  CEIL(FUNCTION),
  RINT(FUNCTION),
  RSQRT(FUNCTION),
  CBRT(FUNCTION),
  EXP(FUNCTION),
  EXPM1(FUNCTION),
  LOG(FUNCTION),
  LOG10(FUNCTION),
  LOG1P(FUNCTION),
  SIN(FUNCTION),
  COS(FUNCTION),
  TAN(FUNCTION),
  ASIN(FUNCTION),
  ACOS(FUNCTION),
  ATAN(FUNCTION),
  SINH(FUNCTION),
  COSH(FUNCTION),
  TANH(FUNCTION),
  ERF(FUNCTION),
  POW(FUNCTION),
  ATAN2(FUNCTION),
  HYPOT(FUNCTION),

  THREAD_INDEX(POSITION),
  BLOCK_INDEX(POSITION),
  BLOCK_COUNT(POSITION),
  TICKET(POSITION),
  /**
   * The row of a grid that is too large for one; the block's index and count are then the row's.
   */
  BLOCK_ROW(POSITION),
  /**
   * (width, slot): where a lane's slot lies in a square of 16 x 16 sums, as 16 * row + column. The
   * lane sets some of its bits, and the slot the others.
   */
  MATRIX_PLACE(POSITION),
  /** The first linear index of the range that a CPU worker took. */
  RANGE_START(POSITION),
  RANGE_END(POSITION),

  /** (offset in bytes, index in elements), and likewise the first two operands of those below. */
  LOAD(MEMORY),
  STORE(MEMORY),
  ATOMIC_ADD(MEMORY),
  ATOMIC_MIN(MEMORY),
  ATOMIC_MAX(MEMORY),
  ATOMIC_AND(MEMORY),
  ATOMIC_OR(MEMORY),
  ATOMIC_XOR(MEMORY),
  EXCHANGE(MEMORY),
  /** (offset, index, expected, replacement). */
  COMPARE_AND_EXCHANGE(MEMORY),
  /** Zeroes a whole local buffer. No operands. */
  CLEAR(MEMORY),
  /**
   * (offset, 0, left, right, width, {@link MatrixFormat}, rows, columns, depth, the left's two
   * strides, the right's): a wave adds the product of two matrices, at those offsets in shared
   * memory, to its squares of sums in a local buffer. From the width on, all are constants.
   */
  MATRIX_PRODUCT(MEMORY),

  /**
   * (0, 0, turn, right tile, first column, left tile, first row, is bf16, whether it overwrites the
   * sums, slabs of 64 rows, columns, depth, and three constants for each tile's layout): a team
   * starts a product, into sums in a local buffer. It first waits at the turn's barrier, unless
   * that is 0.
   */
  TEAM_PRODUCT(MEMORY),
  /**
   * Likewise with the left factor in registers: (0, 0, turn, right tile, the thread's pairs of
   * halves, and eight constants).
   */
  TEAM_HELD_PRODUCT(MEMORY),
  /** (0, 0, count): no use of these sums may move up past this point. */
  SUMS_READY(MEMORY),
  /**
   * (0, 0, tensor map, scratch, column, row, offset in units of 16 bytes, format, slabs, columns,
   * bytes in a row of scratch, buffers): a wave starts to copy its sums to a matrix.
   */
  BULK_STORE(MEMORY),

  /**
   * (offset, 0, offset in shared memory, whether to copy): starts to copy 16 bytes there, or else
   * zeros.
   */
  COPY_START(MEMORY),

  /**
   * (number, rows, columns, bytes, stages): a tile in shared memory. A lowering decides its place.
   */
  SHARED_TILE(POSITION),
  /** (tile): where its elements are now. A pipelined tile moves with each load. */
  TILE_OFFSET(TILE),
  /** (tile, stage): which of its stages the tile means from here on. */
  TILE_STAGE(TILE),
  /** (tile): the bytes in a row of its swizzled panels, or 0 if its rows are padded instead. */
  TILE_SWIZZLE(TILE),
  /** (rows, columns): how many waves multiply as one team, for sums of that shape. */
  MATRIX_TEAM(TILE),
  /** (rows, columns, the answer for teams of one wave): how many columns of the sums a team has. */
  MATRIX_PART(TILE),
  /**
   * (tile, is transposed, bytes of an element, and a window). This and the next six head a block
   * and say what it does, so that a lowering can replace the block. A window is a matrix's offset
   * in bytes, a row and a column in it, its two extents and its two strides.
   */
  TILE_LOAD(TILE),
  /** (tile): any other load. In both, a map between two barriers does the work. */
  TILE_GATHER(TILE),
  /**
   * (target, source, whether to copy, run, runs): in such a map, one of a thread's copies of 16
   * bytes, or else zeros.
   */
  TILE_COPY(TILE),
  /**
   * (rows, columns, format, whether the matrix is aligned, and a window): stores sums. The format
   * is 0 for f32, 1 for f16, 2 for bf16.
   */
  TILE_STORE(TILE),
  /** (left, is transposed, right, is transposed, is bf16). */
  TILE_PRODUCT(TILE),
  /** (rows, depth, right, is transposed, is bf16): the left factor is held in registers. */
  TILE_HELD_PRODUCT(TILE),
  /** Each thread changes its own elements. */
  TILE_MAP(TILE),

  /** The number of the thread's team, in a way that shows that a wave agrees on it. */
  TEAM_INDEX(PIPELINE),
  /** (count, whether it is more than before): changes the registers of each thread of a team. */
  TEAM_REGISTERS(PIPELINE),
  /**
   * (threads, whether matrix units and the engine must then see their stores): a barrier for the
   * block's first threads.
   */
  CONSUMER_BARRIER(PIPELINE),
  /** (whether it orders memory): a barrier for the threads of a cluster that have not ended. */
  CLUSTER_BARRIER(PIPELINE),
  /** (low, high, is bf16): two floats as a pair of halves. */
  PACK_HALVES(PIPELINE),
  /**
   * (whether there are none): makes a group of the products that the team has started since the
   * last one.
   */
  PRODUCTS_COMMIT(PIPELINE),
  /** (count): waits until no more of the team's groups than that are under way. */
  PRODUCTS_AWAIT(PIPELINE),
  /** Keeps the vendor's compiler from moving a wait up to before the work that is to hide it. */
  SCHEDULE_FENCE(PIPELINE),
  /** (barrier): lets the team go on that waits there for its turn, unless it is 0. */
  TURN_PASS(PIPELINE),
  /**
   * (offset, arrivals): makes a signal in shared memory. Its phase turns after that many arrivals.
   */
  SIGNAL_CREATE(PIPELINE),
  /** (signal, bytes): one thread arrives, and the phase also waits for that many copied bytes. */
  SIGNAL_EXPECT(PIPELINE),
  /** (signal): a whole wave arrives, and counts once. */
  SIGNAL_ARRIVE(PIPELINE),
  /** (signal, blocks): likewise, and also in the cluster's other block if there are two. */
  CLUSTER_ARRIVE(PIPELINE),
  /** (signal, parity): waits until a phase of that parity has ended. */
  SIGNAL_AWAIT(PIPELINE),
  /**
   * (tensor map, target, signal, column, row, offset in units of 16 bytes): starts to copy a box.
   */
  BULK_LOAD(PIPELINE),
  /** Likewise into both blocks of a cluster. */
  BULK_MULTICAST(PIPELINE),
  /** Waits until the wave's bulk stores have left shared memory. */
  BULK_DRAIN(PIPELINE),

  /** Waits for the block's threads that have not ended, and gives whether that was all of them. */
  BARRIER(COLLECTIVE),
  /** (width): waits likewise for a group of lanes, and gives nothing. */
  LANE_BARRIER(COLLECTIVE),
  /** (width): whether no lane of the group has ended. Orders no memory. */
  LANE_COUNT(COLLECTIVE),
  /** (width, value, rank to read). */
  SHUFFLE(COLLECTIVE),
  SHUFFLE_XOR(COLLECTIVE),
  SHUFFLE_UP(COLLECTIVE),
  /** (width, condition). */
  BALLOT(COLLECTIVE),
  /** (width, value). */
  MATCH(COLLECTIVE),

  /** ({@link Reach#asOperand}). */
  FENCE(SIGNAL),
  /** (nanoseconds): a pause of about that long, or less. */
  SPIN_WAIT(SIGNAL),
  /** The device's clock, in ticks. */
  CLOCK(SIGNAL),
  /** (value): the same value, about which a compiler can know nothing. */
  HIDE(SIGNAL),
  /** Makes a group of the copies that the thread has started since the last one. */
  COPIES_COMMIT(SIGNAL),
  /** (count): waits until no more of the thread's groups than that are under way. */
  COPIES_AWAIT(SIGNAL),
  /** Whether some thread of this launch has faulted. */
  FAULT_SEEN(SIGNAL),
  /** A point where a polling thread lets others run. */
  YIELD(SIGNAL),
  /** Begins a branch that is seldom taken. */
  RARELY(SIGNAL),
  /** A point where code that is too long is cut. */
  CUT(SIGNAL),

  /** (value): the same value, without a derivative. */
  DETACH(MARK),
  /** (value, argument, slope): the same value, which also changes with the argument. */
  SLOPE(MARK),
  /**
   * (value, condition, message): the same value. A derivative that passes through it while the
   * condition holds throws the kernel's message with that number.
   */
  NO_DERIVATIVE(MARK),
  /** (key, level): the number of the variable with that key, in the function of that level. */
  VARIABLE_NUMBER(MARK),
  /** (value, number, level): the same value, as a variable of that function. */
  VARIABLE(MARK);

  /** The families of operations. */
  public enum Kind {
    ARITHMETIC,
    COMPARISON,
    FUNCTION,
    POSITION,
    MEMORY,
    COLLECTIVE,
    SIGNAL,
    /** Only before tiles are lowered. No back end sees them. */
    TILE,
    /** Only in kernels whose tiles were lowered for teams of waves. */
    PIPELINE,
    /** Only in kernels that are being differentiated. No back end sees them. */
    MARK
  }

  private final Kind kind;

  Op(Kind kind) {
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  /** Whether the result depends on the operands alone. */
  public boolean isPure() {
    return kind == ARITHMETIC || kind == COMPARISON || kind == FUNCTION;
  }

  public boolean divides() {
    return this == DIV || this == REM || this == DIVIDE_UNSIGNED || this == REMAINDER_UNSIGNED;
  }

  /** Whether it heads the block of one operation on tiles. */
  public boolean headsTileBlock() {
    return switch (this) {
      case TILE_LOAD, TILE_GATHER, TILE_COPY, TILE_STORE, TILE_MAP -> true;
      default -> multipliesTiles();
    };
  }

  public boolean multipliesTiles() {
    return this == TILE_PRODUCT || this == TILE_HELD_PRODUCT;
  }

  /** Whether it is a wave's or a team's work on a whole buffer of sums. */
  public boolean worksOnSums() {
    return this == MATRIX_PRODUCT
        || this == TEAM_PRODUCT
        || this == TEAM_HELD_PRODUCT
        || this == SUMS_READY
        || this == BULK_STORE;
  }

  /** The name of the method that does this, in Java's library and in the C++ prelude. */
  public String methodName() {
    StringBuilder camel = new StringBuilder();
    for (String word : name().split("_", -1)) {
      String lower = word.toLowerCase(Locale.ROOT);
      camel.append(camel.isEmpty() ? lower : word.charAt(0) + lower.substring(1));
    }
    return camel.toString();
  }
}
