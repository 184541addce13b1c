package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Value;
import java.util.Map;
import java.util.function.Predicate;

/** Computes a value at another point than the kernel does. */
final class Slices {
  private Slices() {}

  /**
   * Emits the pure instructions that lead to a value.
   *
   * @param given what stands for some of the values on the way
   * @param isMissing whether an instruction's result is not at hand
   */
  static Value recompute(
      Builder out, Value value, Map<Value, Value> given, Predicate<Instruction> isMissing) {
    if (given.containsKey(value) || !(value instanceof Instruction i && isMissing.test(i)))
      return given.getOrDefault(value, value);
    return out.emit(
        i.op(),
        i.type(),
        i.operands().stream()
            .map(operand -> recompute(out, operand, given, isMissing))
            .toArray(Value[]::new));
  }
}
