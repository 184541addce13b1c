package dev.weft.internal.backend.simd;

import dev.weft.internal.backend.simd.Operand.Register;
import dev.weft.internal.backend.simd.Operand.Scalar;
import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.lanes.Divergence;
import dev.weft.internal.compiler.lanes.Run;
import dev.weft.internal.compiler.lanes.Spread;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Computes the values of a group of lanes. A uniform or strided value is the IR's own scalar. Any
 * other is a vector, or for a boolean one bit for each lane in an {@code int}.
 */
final class LaneValues {
  /** The lanes that are running: never none. */
  final Variable active = new Variable(Type.I32, "active");

  final Constant all;

  /** Whether {@link #active} is known to be {@link #all}. */
  boolean full = true;

  private final Listing out;
  private final Vectors vectors;
  private final Divergence divergence;
  private final Placement placement;
  private final int lanes;
  private final Map<Value, Operand> homes = new HashMap<>();

  /** Where results that were computed lane by lane lie. */
  private final Map<Value, Access> slots = new HashMap<>();

  private final Access spareSlot = Listing.newSlot(Type.I64);

  LaneValues(Listing out, Vectors vectors, Divergence divergence, Placement placement, int lanes) {
    this.out = out;
    this.vectors = vectors;
    this.divergence = divergence;
    this.placement = placement;
    this.lanes = lanes;
    all = Constant.of((1 << lanes) - 1);
  }

  void define(Instruction i) {
    switch (placement.of(i)) {
      case SCALAR -> out.compute(i);
      case WITH_USERS -> {}
      case BY_LANE -> byLane(i);
      case USUALLY_VECTOR -> loadRun(i, Objects.requireNonNull(Run.of(i, divergence)));
      case VECTOR -> {
        if (i.accessesMemory()) access(i);
        else if (i.type() != Type.BOOL) homes.put(i, vectorResult(i));
        else if (!isComparison(i)) homes.put(i, new Scalar(logic(i)));
      }
    }
  }

  /** Where a value is kept. For a label's parameter, that can be assigned. */
  Operand home(Value value) {
    return divergence.of(value).isVarying()
        ? homes.computeIfAbsent(value, this::newHome)
        : new Scalar(value);
  }

  /** Another place for a value like this. */
  Operand newHome(Value value) {
    if (!divergence.of(value).isVarying()) return new Scalar(new Variable(value.type(), null));
    return value.type() == Type.BOOL
        ? new Scalar(new Variable(Type.I32, null))
        : vectors.newRegister(value.type());
  }

  /** {@code value} in the form of the parameter's home. */
  Operand argument(Variable parameter, Value value) {
    if (!divergence.of(parameter).isVarying()) return new Scalar(value);
    return value.type() == Type.BOOL ? new Scalar(bits(value)) : vector(value);
  }

  Register vector(Value value) {
    Spread spread = divergence.of(value);
    if (spread.isUniform()) return vectors.broadcast(value);
    if (divergence.followsStride(value)) return vectors.sequence(value, (int) spread.stride());
    if (spread.isStrided()) return vectorResult((Instruction) value);
    return (Register) Objects.requireNonNull(homes.get(value));
  }

  /** The lanes where a boolean holds. Those that are not active can be either. */
  Value bits(Value condition) {
    if (divergence.of(condition).isUniform())
      return out.compute(Op.SELECT, Type.I32, condition, all, Constant.of(0));
    return isComparison(condition)
        ? vectors.bits(mask(condition))
        : ((Scalar) home(condition)).value();
  }

  /** The bits of {@code ifSet} where {@code choice} has ones, and else those of the other. */
  Value mix(Value choice, Value ifSet, Value ifClear) {
    Value differences = out.compute(Op.XOR, Type.I32, ifSet, ifClear);
    return out.compute(
        Op.XOR, Type.I32, ifClear, out.compute(Op.AND, Type.I32, differences, choice));
  }

  /** Runs {@code body} for each active lane in ascending order, with its values of the inputs. */
  void forEachLane(List<Value> inputs, Consumer<LaneLoop.Lane> body) {
    new LaneLoop(out, this::source).run(active, inputs, body);
  }

  private LaneLoop.Source source(Value value) {
    Spread spread = divergence.of(value);
    if (spread.isUniform() || divergence.followsStride(value))
      return new LaneLoop.Strided(spread.stride());
    if (value instanceof Instruction i
        && (spread.isStrided() || placement.of(i) == Placement.Way.WITH_USERS))
      return new LaneLoop.Repeated(i);
    if (value.type() == Type.BOOL) return new LaneLoop.Bit(bits(value));
    Access slot = slots.get(value);
    if (slot == null) {
      slot = Listing.newSlot(value.type());
      vectors.store(slot, vector(value));
    }
    return new LaneLoop.Stored(slot);
  }

  /** Masks cannot pass between methods, so a comparison is made where it is used. */
  private boolean isComparison(Value value) {
    return value instanceof Instruction i
        && i.op().kind() == Op.Kind.COMPARISON
        && (i.op() == Op.NOT ? isComparison(i.operand(0)) : i.operand(0).type() != Type.BOOL);
  }

  private Register mask(Value condition) {
    if (divergence.of(condition).isUniform() || !isComparison(condition))
      return vectors.mask(bits(condition));
    Instruction test = (Instruction) condition;
    return test.op() == Op.NOT
        ? vectors.not(mask(test.operand(0)))
        : vectors.compare(test.op(), vector(test.operand(0)), vector(test.operand(1)));
  }

  private Value logic(Instruction i) {
    List<Value> bits = i.operands().stream().map(this::bits).toList();
    return switch (i.op()) {
      case SELECT -> mix(bits.get(0), bits.get(1), bits.get(2));
      case NOT -> out.compute(Op.XOR, Type.I32, bits.getFirst(), all);
      case AND, OR, XOR -> out.compute(i.op(), Type.I32, bits.get(0), bits.get(1));
      default -> throw new IllegalArgumentException(i.op() + " does not take booleans");
    };
  }

  private Register vectorResult(Instruction i) {
    if (i.op() == Op.SELECT) return select(i.operand(0), i.operand(1), i.operand(2));
    Register first = vector(i.operand(0));
    return switch (i.op()) {
      case CONVERT -> vectors.convert(first, i.type());
      case BITCAST -> vectors.bitcast(first, i.type());
      case SHL, SHR, USHR -> vectors.apply(i.op(), first, distance(i.operand(1), i.type()));
      default ->
          vectors.apply(
              i.op(),
              first,
              i.operands().stream().skip(1).map(this::vector).toArray(Operand[]::new));
    };
  }

  private Register select(Value condition, Value ifTrue, Value ifFalse) {
    if (condition instanceof Instruction test && test.op() == Op.NOT)
      return select(test.operand(0), ifFalse, ifTrue);
    return vectors.select(mask(condition), vector(ifTrue), vector(ifFalse));
  }

  private Operand distance(Value by, Type type) {
    if (!divergence.of(by).isUniform()) return vectors.convert(vector(by), type);
    return new Scalar(by.type() == type ? by : out.compute(Op.CONVERT, type, by));
  }

  private void access(Instruction i) {
    Element element = i.access().element();
    Value address = out.address(i.access(), i.operand(0), i.operand(1));
    if (i.op() == Op.LOAD) {
      homes.put(i, vectors.load(element, readable(element, address)));
    } else if (full) {
      vectors.store(element, address, vector(i.operand(2)));
    } else {
      Value whole = out.compute(Op.EQ, Type.BOOL, active, all);
      Value target = out.compute(Op.SELECT, Type.I64, whole, address, spare());
      vectors.store(element, target, vector(i.operand(2)));
      vectors.help(null, "settle", address, target, active, Constant.of(element.bytes()));
    }
  }

  private void loadRun(Instruction load, Run run) {
    Element element = load.access().element();
    Register positions = vector(run.position());
    Value first = vectors.firstLane(positions);
    Value breaks = vectors.bits(vectors.compare(Op.NE, positions, vectors.sequence(first, 1)));
    Label gather = new Label();
    Label done = new Label();
    out.jumpIf(breaks, gather);
    Value index = first;
    for (Instruction step : run.toIndex()) {
      Value inner = index;
      index =
          out.repeat(
              step,
              step.operands().stream().map(v -> divergence.of(v).isUniform() ? v : inner).toList());
    }
    Variable source =
        out.copy(readable(element, out.address(load.access(), load.operand(0), index)));
    out.jump(done);
    out.mark(gather);
    Access slot = Access.plain(spareSlot.buffer(), element);
    forEachLane(
        load.operands(), lane -> out.store(slot, lane.index(), out.repeat(load, lane.values())));
    out.assign(source, spare());
    out.mark(done);
    homes.put(load, vectors.load(element, source));
  }

  private Value readable(Element element, Value address) {
    if (full) return address;
    Variable readable = new Variable(Type.I64, null);
    Value size = Constant.of(element.bytes());
    vectors.help(readable, "readable", address, spare(), active, Constant.of(lanes), size);
    return readable;
  }

  private Value spare() {
    return out.address(spareSlot);
  }

  private void byLane(Instruction i) {
    if (i.type() == Type.VOID) {
      forEachLane(i.operands(), lane -> out.repeat(i, lane.values()));
      return;
    }
    Access slot = Listing.newSlot(i.type());
    forEachLane(i.operands(), lane -> out.store(slot, lane.index(), out.repeat(i, lane.values())));
    slots.put(i, slot);
    if (placement.isNeededAsVector(i)) homes.put(i, vectors.load(slot));
  }
}
