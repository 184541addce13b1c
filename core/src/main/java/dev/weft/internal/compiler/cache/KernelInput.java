package dev.weft.internal.compiler.cache;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.cache.KernelOutput.Tag;
import dev.weft.internal.compiler.frontend.Transcript;
import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.HostExpression;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Message;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.ir.Words;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what {@link KernelOutput} wrote. */
final class KernelInput {
  private static final Tag[] TAGS = Tag.values();
  private static final Element[] ELEMENTS = Element.values();
  private static final Order[] ORDERS = Order.values();
  private static final Reach[] REACHES = Reach.values();
  private static final Buffer.Space[] SPACES = Buffer.Space.values();
  private static final Op[] OPERATIONS = Op.values();
  private static final Type[] TYPES = Type.values();

  private final Input in;
  private final Transcript transcript;
  private final Builder instructions = new Builder();
  private final List<Value> values = new ArrayList<>();
  private final List<Label> labels = new ArrayList<>();
  private final List<Buffer> buffers = new ArrayList<>();
  private final List<SourceLine> lines = new ArrayList<>();

  KernelInput(Input in, Transcript transcript) {
    this.in = in;
    this.transcript = transcript;
  }

  Kernel read(Form form) throws ReflectiveOperationException {
    String name = in.text();
    int sharedBytes = in.number();
    List<Variable> indices = variables(new Label()).parameters();
    List<Message> messages = new ArrayList<>();
    for (int left = in.number(); left > 0; left--)
      messages.add(new Message(expression(), in.number(), line()));
    return new Kernel(name, form, indices, sharedBytes, messages, region(), false);
  }

  private List<Node> region() {
    List<Node> region = new ArrayList<>();
    for (int left = in.number(); left > 0; left--) {
      Value[] given = new Value[in.number()];
      for (int i = 0; i < given.length; i++) given[i] = value();
      List<Value> operands = List.of(given);
      region.add(
          switch (TAGS[in.number()]) {
            case INSTRUCTION -> instruction(operands);
            case IF -> {
              SourceLine line = line();
              yield new Node.If(given[0], region(), line);
            }
            case BLOCK -> new Node.Block(label(), region());
            case LOOP -> new Node.Loop(label(), operands, region(), in.number());
            case JUMP -> new Node.Jump(labels.get(in.number()), operands);
            case FAULT -> new Node.Fault(in.number(), operands, line());
            default -> new Node.Return();
          });
    }
    return region;
  }

  private Instruction instruction(List<Value> operands) {
    instructions.at(line(), in.flag());
    Op op = OPERATIONS[in.number()];
    Type type = TYPES[in.number()];
    Access access =
        in.flag()
            ? new Access(buffer(), ELEMENTS[in.number()], ORDERS[in.number()], REACHES[in.number()])
            : null;
    Instruction instruction = instructions.verbatim(op, type, access, operands);
    instruction.suggestName(name());
    values.add(instruction);
    return instruction;
  }

  private Label label() {
    labels.add(new Label());
    return variables(labels.getLast());
  }

  private Label variables(Label label) {
    for (int left = in.number(); left > 0; left--)
      values.add(label.addParameter(TYPES[in.number()], name()));
    return label;
  }

  private @Nullable String name() {
    String name = in.text();
    return name.isEmpty() ? null : name;
  }

  private Value value() {
    return switch (TAGS[in.number()]) {
      case CONSTANT -> new Constant(TYPES[in.number()], in.word());
      case ARGUMENT -> new Value.Argument(TYPES[in.number()], in.number(), in.text());
      default -> values.get(in.number());
    };
  }

  private Buffer buffer() {
    int known = in.number();
    if (known >= 0) return buffers.get(known);
    Buffer.Space space = SPACES[in.number()];
    String name = in.text();
    int size = in.number();
    boolean aligned = in.flag();
    Buffer buffer =
        switch (space) {
          case GLOBAL -> Buffer.global(name, size);
          case LOCAL -> Buffer.local(name, size);
          case SHARED -> Buffer.shared();
          case TABLE -> Buffer.table(name, new long[size / Long.BYTES]);
        };
    for (int i = 0; i < buffer.contents().length; i++) buffer.contents()[i] = in.word();
    if (aligned) buffer.markAligned();
    buffers.add(buffer);
    return buffer;
  }

  private SourceLine line() {
    int known = in.number();
    if (known >= 0) return lines.get(known);
    // It has its number before its caller does.
    int own = lines.size();
    lines.add(SourceLine.NONE);
    lines.set(
        own,
        new SourceLine(
            in.text(), in.text(), in.text(), in.number(), in.flag(), in.flag() ? line() : null));
    return lines.get(own);
  }

  private HostExpression expression() throws ReflectiveOperationException {
    return switch (TAGS[in.number()]) {
      case TEXT -> new HostExpression.Literal(in.text());
      case BOX -> new HostExpression.Literal(Words.box(type(), in.word()));
      case HOST -> new HostExpression.Literal(transcript.object(in.number()));
      case WORD -> new HostExpression.Word(in.number(), type());
      case CONCAT -> new HostExpression.Concat(expressions());
      case CALL -> new HostExpression.Call(executable(), expressions());
      case ARRAY -> new HostExpression.ArrayOf(type(), expressions());
      case CONSOLE -> new HostExpression.Console(in.flag());
      case SELECT -> {
        int index = in.number();
        Map<Integer, HostExpression> options = new LinkedHashMap<>();
        for (int left = in.number(); left > 0; left--) options.put(in.number(), expression());
        yield new HostExpression.Select(index, options);
      }
      default -> new HostExpression.Literal(null);
    };
  }

  private List<HostExpression> expressions() throws ReflectiveOperationException {
    List<HostExpression> all = new ArrayList<>();
    for (int left = in.number(); left > 0; left--) all.add(expression());
    return all;
  }

  private Executable executable() throws ReflectiveOperationException {
    Class<?> owner = type();
    String name = in.text();
    Class<?>[] parameters = new Class<?>[in.number()];
    for (int i = 0; i < parameters.length; i++) parameters[i] = type();
    Executable target =
        name.isEmpty()
            ? owner.getDeclaredConstructor(parameters)
            : owner.getDeclaredMethod(name, parameters);
    target.setAccessible(true);
    return target;
  }

  private Class<?> type() {
    return ClassInfo.of(Transcript.class).resolve(ClassDesc.ofDescriptor(in.text()));
  }
}
