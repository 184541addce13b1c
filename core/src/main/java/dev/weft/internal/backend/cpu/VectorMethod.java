package dev.weft.internal.backend.cpu;

import static dev.weft.internal.backend.cpu.ProgramClass.describe;

import dev.weft.internal.backend.simd.Operand;
import dev.weft.internal.backend.simd.Step;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes one part of vector code. Its parameters are the {@link Worker} and the frame. */
final class VectorMethod {
  private static final MethodTypeDesc FAULT = MethodTypeDesc.ofDescriptor("(IJJJJJJJ)V");

  /** No address has more, and showing so lets HotSpot drop the segment's own bounds check. */
  private static final long ADDRESS_BITS = Long.MAX_VALUE >> 1;

  private final CodeBuilder code;
  private final List<Step> steps;
  private final ValueWriter scalars;
  private final Map<Operand.Register, Integer> slots = new HashMap<>();
  private final Map<Label, java.lang.classfile.Label> labels = new HashMap<>();

  VectorMethod(CodeBuilder code, List<Step> steps, Places places) {
    this.code = code;
    this.steps = steps;
    scalars = new ValueWriter(code, List.of(), places);
  }

  void write() {
    code.aload(0)
        .getfield(ProgramClass.WORKER, "idle", ConstantDescs.CD_boolean)
        .ifThen(idle -> idle.loadConstant(Program.ENDED).ireturn());
    scalars.loadInvariants(effects());
    steps.forEach(this::write);
  }

  private Effects effects() {
    List<Node> nodes = new ArrayList<>();
    List<Value> read = new ArrayList<>();
    for (Step step : steps) {
      if (step instanceof Step.Compute(Instruction instruction)) nodes.add(instruction);
      if (step instanceof Step.Address address) nodes.add(address.access());
      for (Operand input : step.inputs()) {
        if (input instanceof Operand.Scalar(Value value)) read.add(value);
      }
    }
    nodes.add(new Node.Jump(new Label(), read));
    return Effects.of(nodes);
  }

  private void write(Step step) {
    switch (step) {
      case Step.Compute(Instruction instruction) -> scalars.define(instruction);
      case Step.Address(Operand result, Instruction access) -> {
        scalars.pushAddress(access);
        code.loadConstant(ADDRESS_BITS).land();
        store(result);
      }
      case Step.Move(Operand result, Operand from) -> {
        push(from);
        store(result);
      }
      case Step.Call call -> call(call);
      case Step.Mark(Label label) -> code.labelBinding(label(label));
      case Step.Goto jump when jump.endsFlow() -> code.goto_(label(jump.target()));
      case Step.Goto jump -> scalars.branch(jump.condition(), true, label(jump.target()));
      case Step.Fault(int message, List<Value> values) -> {
        code.aload(0).loadConstant(message);
        for (int i = 0; i <= Node.Fault.MAX_OPERANDS; i++)
          scalars.push(i < values.size() ? values.get(i) : Constant.of(0L));
        code.invokevirtual(ProgramClass.WORKER, "faultInLane", FAULT);
      }
      case Step.Redo(Value item) -> {
        code.aload(0);
        scalars.push(item);
        code.invokevirtual(ProgramClass.WORKER, "redo", MethodTypeDesc.ofDescriptor("(J)V"));
      }
      case Step.Leave(int part) -> code.loadConstant(part).ireturn();
    }
  }

  private void call(Step.Call call) {
    Method method = call.method();
    call.inputs().forEach(this::push);
    code.invoke(
        Modifier.isStatic(method.getModifiers()) ? Opcode.INVOKESTATIC : Opcode.INVOKEVIRTUAL,
        describe(call.owner()),
        method.getName(),
        MethodType.methodType(method.getReturnType(), method.getParameterTypes())
            .describeConstable()
            .orElseThrow(),
        false);
    Operand result = call.result();
    if (result == null) return;
    if (result.javaType() != method.getReturnType()) code.checkcast(describe(result.javaType()));
    store(result);
  }

  private void push(Operand operand) {
    switch (operand) {
      case Operand.Scalar(Value value) -> scalars.push(value);
      case Operand.Register register -> code.aload(slot(register));
      case Operand.Static(Field field) ->
          code.getstatic(
              describe(field.getDeclaringClass()), field.getName(), describe(field.getType()));
    }
  }

  private void store(Operand operand) {
    if (operand instanceof Operand.Scalar(Value value)) scalars.store(value);
    else code.astore(slot((Operand.Register) operand));
  }

  private int slot(Operand.Register register) {
    return slots.computeIfAbsent(register, _ -> code.allocateLocal(TypeKind.REFERENCE));
  }

  private java.lang.classfile.Label label(Label label) {
    return labels.computeIfAbsent(label, _ -> code.newLabel());
  }
}
