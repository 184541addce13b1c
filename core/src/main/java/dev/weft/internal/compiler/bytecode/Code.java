package dev.weft.internal.compiler.bytecode;

import dev.weft.internal.lang.Folded;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One method's bytecode, cut into blocks. */
public final class Code {
  public final ClassInfo owner;
  public final String name;
  public final int localCount;
  public final boolean fastMath;
  public final boolean unchecked;

  /** Whether it is called while a kernel is compiled, and not inlined. */
  public final boolean folded;

  /** An empty block before the first instruction, which could head a loop. */
  public final BasicBlock entry = new BasicBlock();

  /** Why the method is outside the kernel language, if it is. */
  public final @Nullable Refusal refusal;

  /** A problem with a whole method. */
  public record Refusal(int line, String problem, String remedy) {}

  private final CodeAttribute code;
  private final Map<Integer, BasicBlock> blocksByOffset = new HashMap<>();

  Code(ClassInfo owner, MethodModel method, CodeAttribute code) {
    this.owner = owner;
    this.code = code;
    name = method.methodName().stringValue();
    localCount = code.maxLocals();
    fastMath = owner.covers(method, ClassInfo.FAST_MATH);
    unchecked = owner.covers(method, ClassInfo.UNCHECKED);
    folded = !owner.isJdk() && ClassInfo.has(method, Folded.class.descriptorString());
    cutIntoBlocks();
    refusal = refusal(method);
  }

  private void cutIntoBlocks() {
    List<LocalVariable> variables = new ArrayList<>();
    for (CodeElement element : code) {
      if (element instanceof LocalVariable variable) variables.add(variable);
      if (element instanceof Instruction instruction) targets(instruction).forEach(this::blockAt);
    }
    for (ExceptionCatch handler : code.exceptionHandlers()) blockAt(handler.handler());
    BasicBlock current = entry;
    boolean fallsThrough = true;
    boolean ended = true;
    int offset = 0;
    int line = 0;
    for (CodeElement element : code) {
      if (element instanceof LineNumber number) line = number.line();
      if (!(element instanceof Instruction instruction)) continue;
      if (ended || blocksByOffset.containsKey(offset)) {
        BasicBlock next = blocksByOffset.computeIfAbsent(offset, _ -> new BasicBlock());
        if (fallsThrough) current.successors.add(next);
        current = next;
      }
      offset += instruction.sizeInBytes();
      current.steps.add(
          new BasicBlock.Step(instruction, line, storedVariable(instruction, offset, variables)));
      List<Label> targets = targets(instruction);
      for (Label target : targets) current.successors.add(blockAt(target));
      ended =
          !targets.isEmpty()
              || instruction instanceof ReturnInstruction
              || instruction instanceof ThrowInstruction;
      fallsThrough =
          !ended
              || (instruction instanceof BranchInstruction
                  && instruction.opcode() != Opcode.GOTO
                  && instruction.opcode() != Opcode.GOTO_W);
    }
  }

  private @Nullable String storedVariable(
      Instruction instruction, int nextOffset, List<LocalVariable> variables) {
    if (!(instruction instanceof StoreInstruction store)) return null;
    for (LocalVariable variable : variables) {
      if (variable.slot() == store.slot()
          && code.labelToBci(variable.startScope()) <= nextOffset
          && nextOffset <= code.labelToBci(variable.endScope()))
        return variable.name().stringValue();
    }
    return null;
  }

  private BasicBlock blockAt(Label label) {
    return blocksByOffset.computeIfAbsent(code.labelToBci(label), _ -> new BasicBlock());
  }

  /** The cases of a switch, in the order of its block's successors; null for other instructions. */
  public static @Nullable List<SwitchCase> cases(Instruction instruction) {
    if (instruction instanceof TableSwitchInstruction table) return table.cases();
    return instruction instanceof LookupSwitchInstruction lookup ? lookup.cases() : null;
  }

  private static List<Label> targets(Instruction instruction) {
    if (instruction instanceof BranchInstruction branch) return List.of(branch.target());
    List<SwitchCase> cases = cases(instruction);
    if (cases == null) return List.of();
    List<Label> targets = new ArrayList<>();
    for (SwitchCase each : cases) targets.add(each.target());
    targets.add(
        instruction instanceof TableSwitchInstruction table
            ? table.defaultTarget()
            : ((LookupSwitchInstruction) instruction).defaultTarget());
    return List.copyOf(targets);
  }

  private @Nullable Refusal refusal(MethodModel method) {
    int firstLine = entry.successors.getFirst().steps.getFirst().line();
    for (ExceptionCatch handler : code.exceptionHandlers()) {
      List<BasicBlock.Step> steps = blockAt(handler.handler()).steps;
      if (!wrapsInMatchException(steps)) {
        return new Refusal(
            steps.getFirst().line(),
            "A kernel cannot use catch, finally, try-with-resources or synchronized",
            "Test the condition first, or catch the exception around the launch");
      }
    }
    if (method.flags().has(AccessFlag.SYNCHRONIZED))
      return new Refusal(
          firstLine, "A kernel cannot call a synchronized method", "Use an array's atomic methods");
    return ControlFlow.analyze(entry)
        ? null
        : new Refusal(
            firstLine,
            "This method jumps into the middle of a loop",
            "Compile it with javac, without rewriting its bytecode");
  }

  /** The handler that javac puts around the accessors of a record pattern. */
  private static boolean wrapsInMatchException(List<BasicBlock.Step> handler) {
    return handler.size() > 1
        && handler.get(1).instruction() instanceof NewObjectInstruction created
        && created.className().asInternalName().equals("java/lang/MatchException");
  }
}
