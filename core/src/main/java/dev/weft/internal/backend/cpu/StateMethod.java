package dev.weft.internal.backend.cpu;

import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.MethodTypeDesc;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the statements of one state. Its parameters are the {@link Worker} and the frame. */
final class StateMethod {
  private static final MethodTypeDesc FAULT = MethodTypeDesc.ofDescriptor("(IJJJJJJ)V");

  private final CodeBuilder code;
  private final List<Node> body;
  private final Label dispatch;
  private final ValueWriter values;
  private final Map<Label, java.lang.classfile.Label> targets = new HashMap<>();

  StateMethod(CodeBuilder code, List<Node> body, Label dispatch, Places places) {
    this.code = code;
    this.body = body;
    this.dispatch = dispatch;
    values = new ValueWriter(code, body, places);
  }

  void write() {
    values.loadInvariants(Effects.of(body));
    region(body);
  }

  private void region(List<Node> region) {
    for (Node node : region) {
      switch (node) {
        case Instruction instruction -> values.define(instruction);
        case Node.If branch -> {
          java.lang.classfile.Label otherwise = code.newLabel();
          values.branch(branch.condition(), false, otherwise);
          region(branch.body());
          code.labelBinding(otherwise);
        }
        case Node.Block block -> {
          java.lang.classfile.Label end = target(block.label());
          region(block.body());
          code.labelBinding(end);
        }
        case Node.Loop loop -> {
          assign(loop.label(), loop.operands());
          code.labelBinding(target(loop.label()));
          region(loop.body());
        }
        case Node.Jump jump when jump.target() == dispatch -> {
          values.push(jump.operands().getFirst());
          code.ireturn();
        }
        case Node.Jump jump -> {
          assign(jump.target(), jump.operands());
          code.goto_(target(jump.target()));
        }
        case Node.Fault fault -> {
          code.aload(0).loadConstant(fault.message());
          for (int i = 0; i < Node.Fault.MAX_OPERANDS; i++)
            values.push(i < fault.operands().size() ? fault.operands().get(i) : Constant.of(0L));
          code.invokevirtual(ProgramClass.WORKER, "fault", FAULT);
        }
        case Node.Return _ -> code.loadConstant(Program.ENDED).ireturn();
      }
    }
  }

  /** All values go on the stack first, since one may read a parameter that another replaces. */
  private void assign(Label label, List<Value> arguments) {
    arguments.forEach(values::push);
    label.parameters().reversed().forEach(values::store);
  }

  private java.lang.classfile.Label target(Label label) {
    return targets.computeIfAbsent(label, _ -> code.newLabel());
  }
}
