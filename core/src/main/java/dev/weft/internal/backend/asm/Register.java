package dev.weft.internal.backend.asm;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A virtual register. */
public final class Register {
  /** The sets of the machine's registers. */
  public enum Bank {
    GENERAL,
    VECTOR,
    MASK
  }

  static final int NONE = -1;

  final Bank bank;
  final int bytes;

  /** How many loops lie around its definition. */
  final int depth;

  /** Whether it changes while it is in use, so that nothing computed from it can be reused. */
  boolean mutable;

  /** Where it lies when it is in no register. */
  @Nullable Address home;

  /** Whether it is a constant or an argument, which is never stored and is cheap to load again. */
  boolean readOnly;

  /** Whether it has no register, so that each use loads it. */
  boolean spilled;

  boolean isConstant;
  long constant;
  boolean isBroadcast;

  final List<Insn> references = new ArrayList<>(3);
  boolean needed;
  @Nullable LiveRange range;
  float priority;

  /** One whose machine register would spare a move. */
  @Nullable Register hint;

  int number = NONE;

  Register(Bank bank, int bytes, int depth) {
    this.bank = bank;
    this.bytes = bytes;
    this.depth = depth;
  }

  public int depth() {
    return depth;
  }

  /** Whether its bits are known. Those of a vector repeat. */
  public boolean isConstant() {
    return isConstant;
  }

  public long constant() {
    return constant;
  }

  /** Whether it is a scalar that also fills every other lane of its vector. */
  public boolean isBroadcast() {
    return isBroadcast;
  }

  public Register markBroadcast() {
    isBroadcast = true;
    return this;
  }

  /** Whether an instruction can hold it in its own 32 bits. */
  public boolean isImmediate() {
    return isConstant && bank == Bank.GENERAL && constant == (int) constant;
  }
}
