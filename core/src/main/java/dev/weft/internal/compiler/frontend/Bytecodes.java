package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.BasicBlock;
import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.NopInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The meaning of each bytecode that does not transfer control. */
final class Bytecodes {
  private final Evaluation cx;
  private final Builder out;
  private final Frame frame;
  private final ClassInfo owner;

  Bytecodes(Evaluation cx, Frame frame) {
    this.cx = cx;
    this.out = cx.out;
    this.frame = frame;
    this.owner = frame.code.owner;
  }

  void evaluate(BasicBlock.Step step) {
    switch (step.instruction()) {
      case LoadInstruction load -> frame.push(frame.locals[load.slot()]);
      case StoreInstruction store ->
          frame.locals[store.slot()] = named(popSettled(), step.variable());
      case InvokeInstruction call -> invoke(call);
      case FieldInstruction access -> field(access);
      case ConstantInstruction constant -> frame.push(constant(constant.constantValue()));
      case OperatorInstruction operator -> frame.push(operator(operator.opcode()));
      case ConvertInstruction convert -> frame.push(Sym.of(convert(popScalar(), convert.toType())));
      case IncrementInstruction increment ->
          frame.locals[increment.slot()] =
              Sym.of(
                  out.apply(
                      Op.ADD,
                      cx.scalar(frame.locals[increment.slot()]),
                      Constant.of(increment.constant())));
      case StackInstruction shuffle -> shuffle(shuffle.opcode());
      case ArrayLoadInstruction _ -> {
        Value index = popScalar();
        frame.push(cx.arrays.load(frame.pop(), index));
      }
      case ArrayStoreInstruction _ -> {
        Sym value = popSettled();
        Value index = popScalar();
        cx.arrays.store(frame.pop(), index, value);
      }
      case NewObjectInstruction create ->
          frame.push(cx.references.allocate(owner.resolve(create.className().asSymbol())));
      case NewPrimitiveArrayInstruction create ->
          newArray(create.typeKind().upperBound().arrayType(), 1);
      case NewReferenceArrayInstruction create ->
          newArray(create.componentType().asSymbol().arrayType(), 1);
      case NewMultiArrayInstruction create ->
          newArray(create.arrayType().asSymbol(), create.dimensions());
      case TypeCheckInstruction check -> {
        Class<?> type = owner.resolve(check.type().asSymbol());
        Sym value = frame.pop();
        frame.push(
            check.opcode() == Opcode.CHECKCAST
                ? cx.references.cast(value, type)
                : Sym.of(out.toInt(cx.references.isInstance(value, type))));
      }
      case InvokeDynamicInstruction site ->
          frame.push(
              new DynamicCalls(cx, owner, site)
                  .evaluate(frame.pop(site.typeSymbol().parameterCount())));
      case ThrowInstruction _ -> cx.messages.raise(frame.pop());
      case NopInstruction _ -> {}
      default ->
          throw cx.error(
              "A kernel cannot use the bytecode " + step.instruction().opcode(),
              "Compile the class with javac");
    }
  }

  /** Pops the operands of a conditional branch, and gives whether it is taken. */
  Value condition(Opcode opcode) {
    Sym right = frame.pop();
    return switch (opcode) {
      case IFNULL -> cx.references.same(right, Sym.NULL);
      case IFNONNULL -> out.not(cx.references.same(right, Sym.NULL));
      case IF_ACMPEQ -> cx.references.same(frame.pop(), right);
      case IF_ACMPNE -> out.not(cx.references.same(frame.pop(), right));
      case IF_ICMPEQ, IF_ICMPNE, IF_ICMPLT, IF_ICMPGE, IF_ICMPGT, IF_ICMPLE ->
          compare(opcode, popScalar(), cx.scalar(right), 0);
      default ->
          right instanceof Sym.Ordering order
              ? compare(opcode, order.left(), order.right(), order.ifUnordered())
              : compare(opcode, cx.scalar(right), Constant.of(0), 0);
    };
  }

  /** A test that NaN passes is the negation of the opposite test, which NaN fails. */
  private Value compare(Opcode opcode, Value a, Value b, int ifUnordered) {
    return switch (opcode) {
      case IFEQ, IF_ICMPEQ -> out.apply(Op.EQ, a, b);
      case IFNE, IF_ICMPNE -> out.apply(Op.NE, a, b);
      case IFLT, IF_ICMPLT ->
          ifUnordered < 0 ? out.not(out.apply(Op.LE, b, a)) : out.apply(Op.LT, a, b);
      case IFLE, IF_ICMPLE ->
          ifUnordered < 0 ? out.not(out.apply(Op.LT, b, a)) : out.apply(Op.LE, a, b);
      case IFGT, IF_ICMPGT ->
          ifUnordered >= 0 ? out.not(out.apply(Op.LE, a, b)) : out.apply(Op.LT, b, a);
      default -> ifUnordered >= 0 ? out.not(out.apply(Op.LT, a, b)) : out.apply(Op.LE, b, a);
    };
  }

  /** Pops a value that is to be kept, which an ordering cannot be. */
  Sym popSettled() {
    Sym value = frame.pop();
    return value instanceof Sym.Ordering ? Sym.of(cx.scalar(value)) : value;
  }

  private Value popScalar() {
    return cx.scalar(frame.pop());
  }

  private Sym named(Sym value, @Nullable String name) {
    if (value instanceof Sym.Scalar scalar && !frame.transparent) {
      if (scalar.value() instanceof Instruction instruction) instruction.suggestName(name);
      if (scalar.value() instanceof Variable variable) variable.suggestName(name);
    }
    return value;
  }

  private Sym constant(ConstantDesc constant) {
    if (constant instanceof Number) return Sym.of(Constant.ofBox(constant));
    if (constant instanceof String) return cx.capture.literal(constant);
    if (constant instanceof ClassDesc type) return cx.capture.literal(owner.resolve(type));
    if (constant.equals(ConstantDescs.NULL)) return Sym.NULL;
    throw cx.error(
        "A kernel cannot use the constant " + constant, "Pass the value in as a captured variable");
  }

  private Value convert(Value value, TypeKind to) {
    return switch (to) {
      case BYTE -> signExtend(value, 24);
      case SHORT -> signExtend(value, 16);
      case CHAR -> out.apply(Op.AND, value, Constant.of(0xFFFF));
      default -> out.convert(Type.of(owner.resolve(to.upperBound())), value);
    };
  }

  private Value signExtend(Value value, int distance) {
    return out.apply(
        Op.SHR, out.apply(Op.SHL, value, Constant.of(distance)), Constant.of(distance));
  }

  private Sym operator(Opcode opcode) {
    if (opcode == Opcode.ARRAYLENGTH) return cx.arrays.length(frame.pop());
    Value right = popScalar();
    return switch (opcode) {
      case INEG, LNEG, FNEG, DNEG -> Sym.of(out.apply(Op.NEG, right));
      case LCMP -> new Sym.Ordering(popScalar(), right, 0);
      case FCMPL, DCMPL -> new Sym.Ordering(popScalar(), right, -1);
      case FCMPG, DCMPG -> new Sym.Ordering(popScalar(), right, 1);
      default -> {
        if (opcode == Opcode.IDIV
            || opcode == Opcode.IREM
            || opcode == Opcode.LDIV
            || opcode == Opcode.LREM) cx.messages.checkDivisor(right);
        // The rest are named like the IR's operations, after a letter for the type.
        yield Sym.of(out.apply(Op.valueOf(opcode.name().substring(1)), popScalar(), right));
      }
    };
  }

  private void shuffle(Opcode opcode) {
    switch (opcode) {
      case POP -> frame.popSlots(1);
      case POP2 -> frame.popSlots(2);
      case SWAP -> frame.stack.addAll(frame.pop(2).reversed());
      case DUP -> duplicate(1, 0);
      case DUP_X1 -> duplicate(1, 1);
      case DUP_X2 -> duplicate(1, 2);
      case DUP2 -> duplicate(2, 0);
      case DUP2_X1 -> duplicate(2, 1);
      default -> duplicate(2, 2);
    }
  }

  private void duplicate(int slots, int below) {
    List<Sym> top = frame.popSlots(slots);
    List<Sym> skipped = frame.popSlots(below);
    frame.stack.addAll(top);
    frame.stack.addAll(skipped);
    frame.stack.addAll(top);
  }

  private void newArray(ClassDesc type, int dimensions) {
    frame.push(cx.arrays.allocate(owner.resolve(type), frame.pop(dimensions)));
  }

  private void field(FieldInstruction access) {
    Class<?> holder = owner.resolve(access.owner().asSymbol());
    cx.capture.uses(holder);
    Field field = References.findField(holder, access.name().stringValue());
    if (field == null)
      throw cx.error(
          "A kernel cannot read the field " + access.name(),
          "Pass its value in as a captured variable");
    switch (access.opcode()) {
      case GETFIELD -> frame.push(cx.references.get(frame.pop(), field));
      case GETSTATIC -> frame.push(cx.references.getStatic(field));
      case PUTFIELD -> {
        Sym value = popSettled();
        cx.references.put(frame.pop(), field, value);
      }
      default ->
          throw cx.error(
              "A kernel cannot assign the static field " + Capture.describe(field),
              "Write the result to an array");
    }
  }

  private void invoke(InvokeInstruction call) {
    MethodTypeDesc type = call.typeSymbol();
    String name = call.name().stringValue();
    Class<?> target = owner.resolve(call.owner().asSymbol());
    List<Sym> arguments =
        frame.pop(type.parameterCount() + (call.opcode() == Opcode.INVOKESTATIC ? 0 : 1));
    Sym result;
    if (name.equals(ConstantDescs.INIT_NAME)
        && arguments.getFirst() instanceof Sym.Cell cell
        && !cell.equals(frame.constructed)) {
      result = cx.calls.construct(cell, type, arguments.subList(1, arguments.size()));
      Collections.replaceAll(frame.stack, cell, result);
    } else if (call.opcode() == Opcode.INVOKESTATIC || call.opcode() == Opcode.INVOKESPECIAL) {
      result = cx.calls.direct(target, name, type, arguments);
    } else {
      result = cx.calls.virtual(target, name, type, arguments);
    }
    if (!type.returnType().equals(ConstantDescs.CD_void)) frame.push(result);
  }
}
