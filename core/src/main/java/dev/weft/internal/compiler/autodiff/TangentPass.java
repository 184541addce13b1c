package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Forward mode: beside each active value, the kernel computes how it changes in each direction. */
public final class TangentPass extends Rewriter {
  /** What is active in each direction. */
  private final List<Activity> directions;

  private final Shadows shadows;
  private final boolean again;
  private final Map<Tangent, Value> tangents = new HashMap<>();
  private final Map<Label, Label> widened = new HashMap<>();

  private record Tangent(Value old, int direction) {}

  /**
   * @param again whether the tangents may be differentiated in turn
   */
  TangentPass(List<Activity> directions, Shadows shadows, boolean again) {
    super(new Builder());
    this.directions = directions;
    this.shadows = shadows;
    this.again = again;
  }

  public static Kernel apply(Kernel kernel, Activity activity, Shadows shadows, int directions) {
    List<Activity> alike = Collections.nCopies(directions, activity);
    return Unmark.apply(new TangentPass(alike, shadows, false).rewrite(kernel));
  }

  /** For a part of a kernel. The local arrays from before it start without tangents. */
  List<Node> rewrite(List<Node> region) {
    List<Node> body = out.region(() -> copy(region));
    return out.region(
        () -> {
          for (Buffer local : shadows.locals())
            out.access(Op.CLEAR, Access.plain(local, Element.I64));
          out.addAll(body);
        });
  }

  @Override
  public void copy(Node node) {
    switch (node) {
      case Node.Block block -> {
        Label label = widen(block.label());
        out.add(new Node.Block(label, out.region(() -> copy(block.body()))));
      }
      case Node.Loop loop -> {
        List<Value> initial = arguments(loop.label(), loop.operands());
        Label label = widen(loop.label());
        out.add(new Node.Loop(label, initial, out.region(() -> copy(loop.body())), loop.unroll()));
      }
      case Node.Jump jump ->
          out.add(
              new Node.Jump(
                  Objects.requireNonNull(widened.get(jump.target())),
                  arguments(jump.target(), jump.operands())));
      default -> super.copy(node);
    }
  }

  private Label widen(Label old) {
    Label label = new Label();
    for (Variable parameter : old.parameters()) {
      define(parameter, label.addParameter(parameter.type(), parameter.name()));
      for (int d : directionsOf(parameter))
        tangents.put(new Tangent(parameter, d), label.addParameter(parameter.type(), "d"));
    }
    widened.put(old, label);
    return label;
  }

  private List<Value> arguments(Label old, List<Value> operands) {
    List<Value> all = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      all.add(value(operands.get(i)));
      for (int d : directionsOf(old.parameters().get(i))) all.add(tangent(operands.get(i), d));
    }
    return all;
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    for (int d = 0; d < directions.size(); d++) {
      if (!directions.get(d).writesDerivative(old)) continue;
      Value[] changed = operands.clone();
      if (old.op() != Op.CLEAR) changed[2] = tangent(old.operand(2), d);
      if (old.op() != Op.ATOMIC_ADD || directions.get(d).has(old.operand(2)))
        out.access(old.op(), shadows.of(old.access(), d), changed);
    }
    Value result = super.instruction(old, operands);
    for (int d : directionsOf(old))
      tangents.put(
          new Tangent(old, d),
          old.accessesMemory()
              ? out.access(Op.LOAD, shadows.of(old.access(), d), operands)
              : chain(old, operands, result, d));
    return result;
  }

  private Value chain(Instruction old, Value[] operands, Value result, int direction) {
    Activity activity = directions.get(direction);
    Value sum = activity.isSeed(old) ? out.convert(old.type(), Constant.of(1)) : null;
    for (int position : Slopes.positions(old)) {
      if (!activity.has(old.operand(position))) continue;
      Value change = out.convert(old.type(), tangent(old.operand(position), direction));
      Value term = Slopes.scale(out, old.op(), operands, result, position, change, again);
      sum = sum == null ? term : out.apply(Op.ADD, sum, term);
    }
    return Objects.requireNonNull(sum);
  }

  private Value tangent(Value old, int direction) {
    return Objects.requireNonNullElse(tangentIfAny(old, direction), Constant.zero(old.type()));
  }

  @Nullable Value tangentIfAny(Value old, int direction) {
    return tangents.get(new Tangent(old, direction));
  }

  private int[] directionsOf(Value old) {
    return IntStream.range(0, directions.size()).filter(d -> directions.get(d).has(old)).toArray();
  }
}
