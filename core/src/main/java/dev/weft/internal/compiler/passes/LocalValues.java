package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns the elements of a local array into values, if every access has a constant index. */
public final class LocalValues extends Rewriter {
  private static final int MAX_ELEMENTS = 256;

  /** The number of each element that is accessed, by its array and its offset in bytes. */
  private final Map<Buffer, Map<Long, Integer>> cells = new HashMap<>();

  private final List<Type> types = new ArrayList<>();

  /** Each label with a further parameter for every element that is written before a jump to it. */
  private record Widened(Label label, BitSet written) {}

  private final Map<Label, Widened> widened = new HashMap<>();
  private Value[] current;

  private LocalValues(Kernel kernel) {
    super(new Builder());
    Map<Buffer, List<Instruction>> accesses = new LinkedHashMap<>();
    Regions.forEach(
        kernel.body(),
        node -> {
          if (node instanceof Instruction i
              && i.accessesMemory()
              && i.access().buffer().space() == Buffer.Space.LOCAL
              && i.op() != Op.CLEAR)
            accesses.computeIfAbsent(i.access().buffer(), _ -> new ArrayList<>()).add(i);
        });
    accesses.forEach(this::number);
    current = types.stream().map(Constant::zero).toArray(Value[]::new);
  }

  public static Kernel apply(Kernel kernel) {
    LocalValues pass = new LocalValues(kernel);
    return pass.cells.isEmpty() ? kernel : pass.rewrite(kernel);
  }

  private void number(Buffer buffer, List<Instruction> accesses) {
    Element element = accesses.getFirst().access().element();
    Map<Long, Integer> numbers = new HashMap<>();
    for (Instruction i : accesses) {
      if ((i.op() != Op.LOAD && i.op() != Op.STORE)
          || i.access().element() != element
          || !(i.operand(0) instanceof Constant && i.operand(1) instanceof Constant)) return;
      numbers.putIfAbsent(offset(i), types.size() + numbers.size());
    }
    if (numbers.size() > MAX_ELEMENTS) return;
    types.addAll(Collections.nCopies(numbers.size(), element.type()));
    cells.put(buffer, numbers);
  }

  private static long offset(Instruction access) {
    return ((Constant) access.operand(0)).bits()
        + ((Constant) access.operand(1)).bits() * access.access().element().bytes();
  }

  /** The elements that a node reads or writes. */
  private Collection<Integer> cellsOf(Node node) {
    if (!(node instanceof Instruction i) || !i.accessesMemory()) return List.of();
    Map<Long, Integer> numbers = cells.get(i.access().buffer());
    if (numbers == null) return List.of();
    return i.op() == Op.CLEAR
        ? numbers.values()
        : List.of(Objects.requireNonNull(numbers.get(offset(i))));
  }

  @Override
  public void copy(Node node) {
    switch (node) {
      case Instruction i when !cellsOf(i).isEmpty() -> {
        for (int cell : cellsOf(i)) {
          if (i.op() == Op.LOAD) define(i, current[cell]);
          else if (i.op() == Op.STORE) current[cell] = asStored(i);
          else current[cell] = Constant.zero(types.get(cell));
        }
      }
      case Node.If _ -> {
        Value[] before = current.clone();
        super.copy(node);
        current = before;
      }
      case Node.Block block -> {
        Widened end = widen(block.label(), block.body());
        super.copy(new Node.Block(end.label, block.body()));
        take(end);
      }
      case Node.Loop loop -> {
        Widened start = widen(loop.label(), loop.body());
        widened.put(start.label, start);
        List<Value> first = withCells(loop.operands(), start);
        super.copy(new Node.Loop(start.label, first, loop.body(), loop.unroll()));
      }
      case Node.Jump jump -> {
        Widened target = Objects.requireNonNull(widened.get(jump.target()));
        super.copy(new Node.Jump(target.label, withCells(jump.operands(), target)));
      }
      default -> super.copy(node);
    }
  }

  /** What a load would give back. */
  private Value asStored(Instruction store) {
    Element element = store.access().element();
    Value value = value(store.operand(2));
    if (element.bytes() >= Integer.BYTES) return value;
    Value spare = Constant.of(Integer.SIZE - Byte.SIZE * element.bytes());
    return out.apply(
        element == Element.U16 ? Op.USHR : Op.SHR, out.apply(Op.SHL, value, spare), spare);
  }

  @Override
  protected void loopBody(Node.Loop loop) {
    take(Objects.requireNonNull(widened.get(loop.label())));
    super.loopBody(loop);
  }

  private Widened widen(Label old, List<Node> body) {
    BitSet written = new BitSet();
    Regions.forEach(
        body,
        node -> {
          if (node instanceof Instruction i && i.op() != Op.LOAD) cellsOf(i).forEach(written::set);
        });
    Label label = new Label();
    label.parameters().addAll(old.parameters());
    written.stream().forEach(cell -> label.addParameter(types.get(cell), null));
    widened.put(old, new Widened(label, written));
    return new Widened(label, written);
  }

  private List<Value> withCells(List<Value> operands, Widened target) {
    List<Value> all = new ArrayList<>(operands);
    target.written.stream().forEach(cell -> all.add(current[cell]));
    return all;
  }

  private void take(Widened at) {
    List<Variable> parameters = at.label.parameters();
    int position = parameters.size() - at.written.cardinality();
    for (int cell : at.written.stream().toArray())
      current[cell] = value(parameters.get(position++));
  }
}
