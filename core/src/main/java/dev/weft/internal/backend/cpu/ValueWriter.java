package dev.weft.internal.backend.cpu;

import static dev.weft.internal.backend.cpu.ProgramClass.WORKER;
import static dev.weft.internal.backend.cpu.ProgramClass.describe;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.SpecialFunctions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Words;
import dev.weft.internal.compiler.passes.Effects;
import dev.weft.internal.lang.Accesses;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Writes the bytecode that computes values. */
final class ValueWriter {
  private static final ClassDesc SEGMENT = describe(MemorySegment.class);
  private static final ClassDesc ACCESSES = describe(Accesses.class);
  private static final MethodTypeDesc APPLY =
      MethodTypeDesc.of(
          CD_long,
          describe(Op.class),
          describe(Element.class),
          describe(Order.class),
          SEGMENT,
          CD_long,
          CD_long,
          CD_long);

  private final CodeBuilder code;
  private final Set<Value> inlined;
  private final Places places;
  private final RawMemory memory;
  private final Map<Object, Integer> slots = new HashMap<>();

  ValueWriter(CodeBuilder code, List<Node> body, Places places) {
    this.code = code;
    this.places = places;
    memory = new RawMemory(code);
    inlined = Regions.expressions(body);
  }

  /** Reads the launch's words into locals, outside all loops. */
  void loadInvariants(Effects effects) {
    for (Value.Argument argument : effects.arguments()) {
      pushWord(argument.index());
      fromWord(argument.type());
      store(argument);
    }
    for (Buffer buffer : effects.buffers()) {
      switch (buffer.space()) {
        case GLOBAL -> pushWord(buffer.argument());
        case SHARED -> code.aload(0).getfield(WORKER, "shared", CD_long);
        case LOCAL -> code.lload(1).loadConstant(places.of(buffer)).ladd();
        case TABLE -> code.loadConstant(places.of(buffer));
      }
      code.lstore(slot(buffer, TypeKind.LONG));
    }
  }

  void define(Instruction instruction) {
    if (inlined.contains(instruction)) return;
    compute(instruction);
    if (instruction.type() != Type.VOID) store(instruction);
  }

  void store(Value value) {
    code.storeLocal(kind(value.type()), slot(value, kind(value.type())));
  }

  void push(Value value) {
    TypeKind kind = kind(value.type());
    if (value instanceof Constant constant) {
      if (constant.type().isFloating() && Double.isNaN(constant.asDouble())) {
        // The constant pool would make every NaN the same one.
        code.loadConstant(constant.bits());
        fromWord(constant.type());
      } else {
        code.loadConstant(
            (ConstantDesc)
                Words.box(
                    Class.forPrimitiveName(kind.upperBound().displayName()), constant.bits()));
      }
    } else if (inlined.contains(value)) {
      compute((Instruction) value);
    } else {
      code.loadLocal(kind, slot(value, kind));
    }
  }

  /** Jumps if the condition equals {@code sense}. */
  void branch(Value condition, boolean sense, Label target) {
    if (inlined.contains(condition)
        && condition instanceof Instruction test
        && test.op().kind() == Op.Kind.COMPARISON) {
      compare(test, sense, target);
    } else {
      push(condition);
      code.branch(sense ? Opcode.IFNE : Opcode.IFEQ, target);
    }
  }

  private void compare(Instruction test, boolean sense, Label target) {
    if (test.op() == Op.NOT) {
      branch(test.operand(0), !sense, target);
      return;
    }
    Type type = test.operand(0).type();
    test.operands().forEach(this::push);
    String relation =
        switch (test.op()) {
          case EQ -> sense ? "EQ" : "NE";
          case NE -> sense ? "NE" : "EQ";
          case LE -> sense ? "LE" : "GT";
          default -> sense ? "LT" : "GE";
        };
    if (test.op() == Op.LT_UNSIGNED)
      code.invokestatic(
          box(type),
          "compareUnsigned",
          MethodTypeDesc.of(CD_int, descriptor(type), descriptor(type)));
    else if (type == Type.I64) code.lcmp();
    else if (type == Type.F32) code.fcmpg();
    else if (type == Type.F64) code.dcmpg();
    else relation = "_ICMP" + relation;
    code.branch(Opcode.valueOf("IF" + relation), target);
  }

  private void compute(Instruction i) {
    switch (i.op().kind()) {
      case COMPARISON ->
          choose(otherwise -> compare(i, false, otherwise), Constant.TRUE, Constant.FALSE);
      case FUNCTION -> function(i);
      case MEMORY -> access(i);
      case POSITION ->
          code.aload(0)
              .getfield(
                  WORKER,
                  i.op() == Op.TICKET ? "blockIndex" : i.op().methodName(),
                  descriptor(i.type()));
      case SIGNAL -> signal(i.op());
      default -> {
        if (i.op() == Op.SELECT)
          choose(otherwise -> branch(i.operand(0), false, otherwise), i.operand(1), i.operand(2));
        else arithmetic(i);
      }
    }
  }

  private void signal(Op op) {
    switch (op) {
      case FAULT_SEEN ->
          code.aload(0).invokevirtual(WORKER, "faultSeen", MethodTypeDesc.of(CD_boolean));
      case CLOCK ->
          code.invokestatic(describe(System.class), "nanoTime", MethodTypeDesc.of(CD_long));
      case RARELY -> {}
      case FENCE ->
          code.invokestatic(describe(VarHandle.class), "fullFence", ConstantDescs.MTD_void);
      case SPIN_WAIT ->
          code.invokestatic(describe(Thread.class), "onSpinWait", ConstantDescs.MTD_void);
      default -> throw new IllegalArgumentException(op + " is not for the CPU");
    }
  }

  private void choose(Consumer<Label> jumpIfFalse, Value ifTrue, Value ifFalse) {
    Label otherwise = code.newLabel();
    Label end = code.newLabel();
    jumpIfFalse.accept(otherwise);
    push(ifTrue);
    code.goto_(end).labelBinding(otherwise);
    push(ifFalse);
    code.labelBinding(end);
  }

  /** {@code Math} has only doubles. */
  private void function(Instruction i) {
    TypeKind kind = kind(i.type());
    for (Value operand : i.operands()) {
      push(operand);
      code.conversion(kind, TypeKind.DOUBLE);
    }
    code.invokestatic(
            describe(i.op() == Op.ERF ? SpecialFunctions.class : Math.class),
            i.op().methodName(),
            MethodTypeDesc.of(CD_double, Collections.nCopies(i.operands().size(), CD_double)))
        .conversion(TypeKind.DOUBLE, kind);
  }

  private void arithmetic(Instruction i) {
    i.operands().forEach(this::push);
    Type from = i.operand(0).type();
    switch (i.op()) {
      case ADD, SUB, MUL, DIV, REM, NEG, AND, OR, XOR, SHL, SHR, USHR ->
          code.with(
              OperatorInstruction.of(Opcode.valueOf(kind(from).name().charAt(0) + i.op().name())));
      case CONVERT -> code.conversion(kind(from), kind(i.type()));
      case BITCAST -> bitcast(from, i.type());
      case FLOAT16_TO_FLOAT ->
          code.invokestatic(box(Type.F32), "float16ToFloat", MethodTypeDesc.ofDescriptor("(S)F"));
      case FLOAT_TO_FLOAT16 ->
          code.invokestatic(box(Type.F32), "floatToFloat16", MethodTypeDesc.ofDescriptor("(F)S"));
      case DIVIDE_UNSIGNED,
          REMAINDER_UNSIGNED,
          BIT_COUNT,
          NUMBER_OF_LEADING_ZEROS,
          NUMBER_OF_TRAILING_ZEROS,
          REVERSE ->
          call(box(from), i);
      default -> call(describe(Math.class), i);
    }
  }

  private void call(ClassDesc owner, Instruction i) {
    code.invokestatic(
        owner,
        i.op().methodName(),
        MethodTypeDesc.of(
            descriptor(i.type()),
            i.operands().stream().map(operand -> descriptor(operand.type())).toList()));
  }

  private void access(Instruction i) {
    Access access = i.access();
    if (i.op() == Op.CLEAR) {
      code.lload(slot(access.buffer(), TypeKind.LONG))
          .loadConstant((long) access.buffer().bytes())
          .invokestatic(WORKER, "clear", MethodTypeDesc.of(CD_void, CD_long, CD_long));
    } else if (access.order() == Order.PLAIN) {
      plainAccess(i, access.element());
    } else {
      for (Enum<?> constant : List.of(i.op(), access.element(), access.order()))
        code.getstatic(
            describe(constant.getDeclaringClass()),
            constant.name(),
            describe(constant.getDeclaringClass()));
      code.getstatic(ACCESSES, "EVERYTHING", SEGMENT);
      pushAddress(i);
      for (int operand = 2; operand < 4; operand++) {
        Value value = operand < i.operands().size() ? i.operand(operand) : Constant.of(0L);
        push(value);
        toWord(value.type());
      }
      code.invokestatic(ACCESSES, "apply", APPLY);
      if (i.type() == Type.VOID) code.pop2();
      else fromWord(i.type());
    }
  }

  private void plainAccess(Instruction i, Element element) {
    TypeKind stored =
        switch (element) {
          case I8 -> TypeKind.BYTE;
          case I16 -> TypeKind.SHORT;
          case U16 -> TypeKind.CHAR;
          default -> kind(element.type());
        };
    if (i.op() == Op.LOAD) {
      memory.load(stored, () -> pushAddress(i));
      return;
    }
    memory.store(
        stored,
        () -> {
          pushAddress(i);
          push(i.operand(2));
          code.conversion(kind(element.type()), stored);
        });
  }

  void pushAddress(Instruction i) {
    Value zero = Constant.of(0L);
    code.lload(slot(i.access().buffer(), TypeKind.LONG));
    if (!i.operand(0).equals(zero)) {
      push(i.operand(0));
      code.ladd();
    }
    if (!i.operand(1).equals(zero)) {
      push(i.operand(1));
      code.loadConstant(Integer.numberOfTrailingZeros(i.access().element().bytes())).lshl().ladd();
    }
  }

  private void pushWord(int index) {
    code.aload(0).getfield(WORKER, "words", CD_long.arrayType()).loadConstant(index).laload();
  }

  private void fromWord(Type type) {
    if (!type.isWide()) code.l2i();
    if (type.isFloating()) bitcast(type.isWide() ? Type.I64 : Type.I32, type);
  }

  private void toWord(Type type) {
    if (type.isFloating()) bitcast(type, type.isWide() ? Type.I64 : Type.I32);
    if (!type.isWide()) code.i2l();
  }

  private void bitcast(Type from, Type to) {
    String method =
        switch (from) {
          case F32 -> "floatToRawIntBits";
          case F64 -> "doubleToRawLongBits";
          case I64 -> "longBitsToDouble";
          default -> "intBitsToFloat";
        };
    code.invokestatic(
        box(from.isFloating() ? from : to),
        method,
        MethodTypeDesc.of(descriptor(to), descriptor(from)));
  }

  private int slot(Object key, TypeKind kind) {
    return slots.computeIfAbsent(key, _ -> code.allocateLocal(kind));
  }

  private static TypeKind kind(Type type) {
    return switch (type) {
      case VOID -> TypeKind.VOID;
      case BOOL, I32 -> TypeKind.INT;
      case I64 -> TypeKind.LONG;
      case F32 -> TypeKind.FLOAT;
      case F64 -> TypeKind.DOUBLE;
    };
  }

  private static ClassDesc descriptor(Type type) {
    return kind(type).upperBound();
  }

  private static ClassDesc box(Type type) {
    return switch (type) {
      case I64 -> ConstantDescs.CD_Long;
      case F32 -> ConstantDescs.CD_Float;
      case F64 -> ConstantDescs.CD_Double;
      default -> ConstantDescs.CD_Integer;
    };
  }
}
