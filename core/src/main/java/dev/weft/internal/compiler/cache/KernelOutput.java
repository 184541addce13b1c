package dev.weft.internal.compiler.cache;

import dev.weft.internal.compiler.frontend.Transcript;
import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.HostExpression;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Message;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.ir.Words;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a kernel exactly as the front end left it. Saved graphs have a format of their own, which
 * must outlast the IR and may not name code to call.
 */
final class KernelOutput {
  /** What follows: a statement, a value or a part of a message. */
  enum Tag {
    INSTRUCTION,
    IF,
    BLOCK,
    LOOP,
    JUMP,
    FAULT,
    RETURN,
    CONSTANT,
    ARGUMENT,
    DEFINED,
    NULL,
    TEXT,
    BOX,
    HOST,
    WORD,
    CONCAT,
    CALL,
    ARRAY,
    SELECT,
    CONSOLE
  }

  /** A message holds an object that no later process could find again. */
  static final class Unstorable extends Exception {
    private static final long serialVersionUID = 1;
  }

  private final Output out;
  private final Transcript transcript;
  private final IdentityHashMap<Object, Integer> values = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Integer> labels = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Integer> buffers = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Integer> lines = new IdentityHashMap<>();

  KernelOutput(Output out, Transcript transcript) {
    this.out = out;
    this.transcript = transcript;
  }

  void write(Kernel kernel) throws Unstorable {
    out.text(kernel.name());
    out.number(kernel.sharedBytes());
    variables(kernel.indices());
    out.number(kernel.messages().size());
    for (Message message : kernel.messages()) {
      expression(message.expression());
      out.number(message.wordCount());
      line(message.line());
    }
    region(kernel.body());
  }

  private void region(List<Node> region) {
    out.number(region.size());
    for (Node node : region) {
      out.number(node.operands().size());
      for (Value operand : node.operands()) value(operand);
      switch (node) {
        case Instruction instruction -> instruction(instruction);
        case Node.If branch -> {
          out.constant(Tag.IF);
          line(branch.line());
          region(branch.body());
        }
        case Node.Block block -> {
          out.constant(Tag.BLOCK);
          labelled(block.label(), block.body());
        }
        case Node.Loop loop -> {
          out.constant(Tag.LOOP);
          labelled(loop.label(), loop.body());
          out.number(loop.unroll());
        }
        case Node.Jump jump -> {
          out.constant(Tag.JUMP);
          out.number(Objects.requireNonNull(labels.get(jump.target())));
        }
        case Node.Fault fault -> {
          out.constant(Tag.FAULT);
          out.number(fault.message());
          line(fault.line());
        }
        case Node.Return _ -> out.constant(Tag.RETURN);
      }
    }
  }

  private void instruction(Instruction instruction) {
    out.constant(Tag.INSTRUCTION);
    line(instruction.line());
    out.flag(instruction.fast());
    out.constant(instruction.op());
    out.constant(instruction.type());
    out.flag(instruction.accessesMemory());
    if (instruction.accessesMemory()) {
      Access access = instruction.access();
      buffer(access.buffer());
      out.constant(access.element());
      out.constant(access.order());
      out.constant(access.reach());
    }
    out.text(Objects.requireNonNullElse(instruction.name(), ""));
    values.put(instruction, values.size());
  }

  private void labelled(Label label, List<Node> body) {
    labels.put(label, labels.size());
    variables(label.parameters());
    region(body);
  }

  private void variables(List<Variable> variables) {
    out.number(variables.size());
    for (Variable variable : variables) {
      out.constant(variable.type());
      out.text(Objects.requireNonNullElse(variable.name(), ""));
      values.put(variable, values.size());
    }
  }

  private void value(Value value) {
    if (value instanceof Constant constant) {
      out.constant(Tag.CONSTANT);
      out.constant(constant.type());
      out.number(constant.bits());
    } else if (value instanceof Value.Argument argument) {
      out.constant(Tag.ARGUMENT);
      out.constant(argument.type());
      out.number(argument.index());
      out.text(argument.name());
    } else {
      out.constant(Tag.DEFINED);
      out.number(Objects.requireNonNull(values.get(value)));
    }
  }

  private void buffer(Buffer buffer) {
    if (!out.isNew(buffers, buffer)) return;
    out.constant(buffer.space());
    out.text(buffer.name());
    out.number(buffer.isGlobal() ? buffer.argument() : buffer.bytes());
    out.flag(buffer.aligned());
    for (long word : buffer.contents()) out.number(word);
  }

  private void line(SourceLine line) {
    if (!out.isNew(lines, line)) return;
    out.text(line.className());
    out.text(line.method());
    out.text(line.file());
    out.number(line.number());
    out.flag(line.library());
    SourceLine caller = line.caller();
    out.flag(caller != null);
    if (caller != null) line(caller);
  }

  private void expression(HostExpression expression) throws Unstorable {
    switch (expression) {
      case HostExpression.Literal literal -> literal(literal.value());
      case HostExpression.Word word -> {
        out.constant(Tag.WORD);
        out.number(word.index());
        out.text(word.primitive().descriptorString());
      }
      case HostExpression.Concat concat -> {
        out.constant(Tag.CONCAT);
        expressions(concat.parts());
      }
      case HostExpression.Call(Executable target, List<HostExpression> arguments) -> {
        out.constant(Tag.CALL);
        out.text(target.getDeclaringClass().descriptorString());
        out.text(target instanceof Method ? target.getName() : "");
        out.number(target.getParameterCount());
        for (Class<?> type : target.getParameterTypes()) out.text(type.descriptorString());
        expressions(arguments);
      }
      case HostExpression.ArrayOf array -> {
        out.constant(Tag.ARRAY);
        out.text(array.component().descriptorString());
        expressions(array.elements());
      }
      case HostExpression.Select select -> {
        out.constant(Tag.SELECT);
        out.number(select.index());
        out.number(select.options().size());
        for (Map.Entry<Integer, HostExpression> option : select.options().entrySet()) {
          out.number(option.getKey());
          expression(option.getValue());
        }
      }
      case HostExpression.Console console -> {
        out.constant(Tag.CONSOLE);
        out.flag(console.error());
      }
    }
  }

  private void expressions(List<HostExpression> all) throws Unstorable {
    out.number(all.size());
    for (HostExpression each : all) expression(each);
  }

  private void literal(@Nullable Object value) throws Unstorable {
    if (value == null) {
      out.constant(Tag.NULL);
    } else if (value instanceof String text) {
      out.constant(Tag.TEXT);
      out.text(text);
    } else if (Words.primitive(value.getClass()).isPrimitive()) {
      out.constant(Tag.BOX);
      out.text(Words.primitive(value.getClass()).descriptorString());
      out.number(Words.of(value));
    } else {
      if (transcript.numberOf(value) < 0) throw new Unstorable();
      out.constant(Tag.HOST);
      out.number(transcript.numberOf(value));
    }
  }
}
