package dev.weft.internal.compiler.inspect;

import static dev.weft.internal.compiler.ir.Type.BOOL;
import static dev.weft.internal.compiler.ir.Type.F32;
import static dev.weft.internal.compiler.ir.Type.I32;
import static dev.weft.internal.compiler.ir.Type.I64;
import static dev.weft.internal.compiler.ir.Type.VOID;

import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.List;

/** The types that each operation takes and gives. */
final class Signatures {
  private final Type result;
  private final List<Type> operands;

  private Signatures(Instruction instruction) {
    result = instruction.type();
    operands = types(instruction.operands());
  }

  static boolean fits(Instruction instruction) {
    Signatures signature = new Signatures(instruction);
    return instruction.accessesMemory()
        ? signature.fitsAccess(instruction.op(), instruction.access().element().type())
        : signature.fits(instruction.op());
  }

  static List<Type> types(List<? extends Value> values) {
    return values.stream().map(Value::type).toList();
  }

  private boolean fits(Op op) {
    Type t = operands.isEmpty() ? VOID : operands.getFirst();
    boolean integer = isInteger(t);
    boolean number = integer || t.isFloating();
    return switch (op) {
      case ADD, SUB, MUL, DIV, REM, MIN, MAX -> number && is(t, t, t);
      case DIVIDE_UNSIGNED, REMAINDER_UNSIGNED, MULTIPLY_HIGH, UNSIGNED_MULTIPLY_HIGH ->
          integer && is(t, t, t);
      case NEG, ABS -> number && is(t, t);
      case AND, OR, XOR -> (integer || t == BOOL) && is(t, t, t);
      case SHL, SHR, USHR -> integer && is(t, t, I32);
      case FMA -> t.isFloating() && is(t, t, t, t);
      case BIT_COUNT, NUMBER_OF_LEADING_ZEROS, NUMBER_OF_TRAILING_ZEROS -> integer && is(I32, t);
      case REVERSE -> integer && is(t, t);
      case SELECT -> is(result, BOOL, result, result);
      case CONVERT -> number && is(result, t) && (isInteger(result) || result.isFloating());
      case BITCAST -> number && is(result, t) && result.isWide() == t.isWide();
      case FLOAT16_TO_FLOAT -> is(F32, I32);
      case FLOAT_TO_FLOAT16, FLOAT_TO_BFLOAT16, ROUND_TO_BFLOAT16 -> is(I32, F32);
      case EQ, NE -> is(BOOL, t, t);
      case LT, LE -> number && is(BOOL, t, t);
      case LT_UNSIGNED -> integer && is(BOOL, t, t);
      case NOT -> is(BOOL, BOOL);
      case POW, ATAN2, HYPOT -> t.isFloating() && is(t, t, t);
      case THREAD_INDEX, BLOCK_INDEX, BLOCK_COUNT, TICKET, BLOCK_ROW -> is(I32);
      case MATRIX_PLACE -> is(I32, I32, I32);
      case RANGE_START, RANGE_END, CLOCK -> is(I64);
      case BARRIER -> is(BOOL);
      case LANE_BARRIER, FENCE, SPIN_WAIT, COPIES_AWAIT -> is(VOID, I32);
      case LANE_COUNT -> is(BOOL, I32);
      case SHUFFLE, SHUFFLE_XOR, SHUFFLE_UP -> is(result, I32, result, I32);
      case BALLOT -> is(I64, I32, BOOL);
      case MATCH -> is(I64, I32, I32) || is(I64, I32, I64);
      case TILE_STAGE -> is(VOID, I64, I32);
      case TILE_GATHER -> is(VOID, I64);
      case TILE_COPY -> is(VOID, I64, I64, I32, I32, I32);
      case SHARED_TILE -> is(I64, I32, I32, I32, I32, I32);
      case TILE_OFFSET -> is(I64, I64);
      case TILE_SWIZZLE -> is(I32, I64);
      case MATRIX_TEAM -> is(I32, I32, I32);
      case MATRIX_PART -> is(I32, I32, I32, I32);
      case TILE_LOAD -> is(VOID, I64, I32, I32, I64, I64, I64, I64, I64, I64, I64);
      case TILE_STORE -> is(VOID, I32, I32, I32, I32, I64, I64, I64, I64, I64, I64, I64);
      case TILE_PRODUCT -> is(VOID, I64, I32, I64, I32, I32);
      case TILE_HELD_PRODUCT -> is(VOID, I32, I32, I64, I32, I32);
      case TEAM_INDEX -> is(I32);
      case PACK_HALVES -> is(I32, F32, F32, I32);
      case CLUSTER_BARRIER, PRODUCTS_COMMIT, PRODUCTS_AWAIT, TURN_PASS, SIGNAL_ARRIVE ->
          is(VOID, I32);
      case CONSUMER_BARRIER,
          TEAM_REGISTERS,
          SIGNAL_CREATE,
          SIGNAL_EXPECT,
          SIGNAL_AWAIT,
          CLUSTER_ARRIVE ->
          is(VOID, I32, I32);
      case BULK_LOAD, BULK_MULTICAST -> is(VOID, I32, I32, I32, I32, I32, I32);
      case HIDE, DETACH -> is(t, t);
      case FAULT_SEEN -> is(BOOL);
      case YIELD, RARELY, CUT, TILE_MAP, BULK_DRAIN, COPIES_COMMIT, SCHEDULE_FENCE -> is(VOID);
      case SLOPE -> operands.size() == 3 && result == t;
      case VARIABLE_NUMBER -> is(I32, I32, I32);
      case VARIABLE -> is(t, t, I32, I32);
      case NO_DERIVATIVE -> is(t, t, BOOL, I32);
      default -> op.kind() == Op.Kind.FUNCTION && t.isFloating() && is(t, t);
    };
  }

  private boolean fitsAccess(Op op, Type element) {
    if (op == Op.CLEAR) return is(VOID);
    if (operands.size() < 2 || !isInteger(operands.get(0)) || !isInteger(operands.get(1)))
      return false;
    Type offset = operands.get(0);
    Type index = operands.get(1);
    return switch (op) {
      case LOAD -> is(element, offset, index);
      case STORE -> is(VOID, offset, index, element);
      case COPY_START -> is(VOID, offset, index, I32, I32);
      case COMPARE_AND_EXCHANGE -> is(element, offset, index, element, element);
      case MATRIX_PRODUCT, TEAM_PRODUCT, TEAM_HELD_PRODUCT, SUMS_READY, BULK_STORE ->
          result == VOID;
      default -> op.kind() == Op.Kind.MEMORY && is(element, offset, index, element);
    };
  }

  private boolean is(Type gives, Type... takes) {
    return result == gives && operands.equals(List.of(takes));
  }

  private static boolean isInteger(Type type) {
    return type == I32 || type == I64;
  }
}
