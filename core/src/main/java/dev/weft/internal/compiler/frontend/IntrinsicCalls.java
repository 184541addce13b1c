package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.lang.Memory;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The IR behind the methods of {@link Intrinsics} and {@link Memory}. */
final class IntrinsicCalls {
  private final Evaluation cx;
  private final Map<Sym, Sym> notes = new HashMap<>();

  IntrinsicCalls(Evaluation cx) {
    this.cx = cx;
  }

  Sym evaluate(String name, List<Sym> a) {
    Builder out = cx.out;
    return switch (name) {
      case "access" -> access(a);
      case "shift" -> cx.buffers.shift(a.get(0), cx.scalar(a.get(1)));
      case "isAligned" -> cx.buffers.isAligned(a.get(0), cx.constant(a.get(1), "An alignment"));
      case "checked" -> Sym.of(cx.checked());
      case "countsGroups" -> {
        boolean counts = cx.checked() || cx.findings.countsAllGroups();
        cx.hasUncountedGroups |= !counts;
        yield Sym.of(counts);
      }
      case "checkIndex" -> {
        if (cx.checked())
          cx.messages.checkIndex(
              IndexOutOfBoundsException.class, cx.scalar(a.get(0)), cx.scalar(a.get(1)));
        yield Sym.NULL;
      }
      case "constant" -> Sym.of(cx.constant(a.get(0), known(a.get(1), String.class)));
      case "threadIndex" -> Sym.of(out.emit(Op.THREAD_INDEX, Type.I32));
      case "blockIndex" -> Sym.of(out.emit(Op.BLOCK_INDEX, Type.I32));
      case "blockCount" -> Sym.of(out.emit(Op.BLOCK_COUNT, Type.I32));
      case "ticket" -> Sym.of(out.emit(Op.TICKET, Type.I32));
      case "blockSize" -> Sym.of(cx.form.blockSize());
      case "resident" -> Sym.of(cx.form.resident());
      case "waveSize" -> Sym.of(cx.machine.waveSize());

      case "barrier" -> Sym.of(out.toInt(out.emit(Op.BARRIER, Type.BOOL)));
      case "laneBarrier" -> signal(Op.LANE_BARRIER, width(a.get(0)));
      case "laneCount" -> Sym.of(out.toInt(out.emit(Op.LANE_COUNT, Type.BOOL, width(a.get(0)))));
      case "ballot" ->
          Sym.of(
              out.emit(Op.BALLOT, Type.I64, width(a.get(0)), out.toCondition(cx.scalar(a.get(1)))));
      case "match" ->
          Sym.of(out.emit(Op.MATCH, Type.I64, width(a.get(0)), laneValue(a.get(1), a.get(2))));
      case "shuffle" -> {
        Value value = laneValue(a.get(2), a.get(3));
        yield Sym.of(
            cx.buffers.toWord(
                out.emit(
                    known(a.get(0), Op.class),
                    value.type(),
                    width(a.get(1)),
                    value,
                    cx.scalar(a.get(4)))));
      }
      case "matrixPlace" ->
          Sym.of(
              out.emit(
                  Op.MATRIX_PLACE,
                  Type.I32,
                  Constant.of(cx.machine.waveSize()),
                  cx.scalar(a.get(0))));
      case "matrixProduct" -> matrixProduct(a);
      case "shared" ->
          cx.buffers.shared(
              cx.frame().callChain(), cx.constant(a.get(0), "The length of a shared array"));
      case "sharedTile" ->
          cx.buffers.sharedTile(
              cx.frame().callChain(),
              cx.constant(a.get(0), "The number of a tile's rows"),
              cx.constant(a.get(1), "The number of a tile's columns"),
              cx.constant(a.get(2), "The size of a tile"));
      case "tileMemory" -> cx.buffers.tileMemory(a.get(0));
      case "tileSwizzle" ->
          Sym.of(out.emit(Op.TILE_SWIZZLE, Type.I32, cx.buffers.offset(a.get(0))));
      case "needWholeRows" -> {
        cx.asksForWholeRows = true;
        yield Sym.NULL;
      }
      case "needsWholeRows" -> Sym.of(cx.findings.wholeRows());
      case "matrixTeam" -> Sym.of(out.emit(Op.MATRIX_TEAM, Type.I32, scalars(a)));
      case "matrixPart" -> Sym.of(out.emit(Op.MATRIX_PART, Type.I32, scalars(a)));
      case "tileOperation" -> tileOperation(known(a.get(0), Op.class), a.get(1), a.get(2));
      case "sharedScratch" ->
          cx.buffers.shared(name, cx.constant(a.get(0), "The size of scratch memory"));
      case "local", "uninitializedLocal" -> {
        int bytes = cx.constant(a.get(0), "The length of a local array");
        yield Buffers.pointer(cx.buffers.local(bytes, name.equals("local")), Constant.of(0L));
      }
      case "control" -> Buffers.pointer(cx.buffers.control, Constant.of(0L));
      case "fence" -> signal(Op.FENCE, known(a.get(0), Reach.class).asOperand());
      case "spinWait" -> signal(Op.SPIN_WAIT, cx.scalar(a.get(0)));
      case "detach" ->
          cx.differentiates() ? Sym.of(OwnDerivatives.detach(out, cx.scalar(a.get(0)))) : a.get(0);
      case "differentiates" -> Sym.of(cx.differentiates());
      case "withDerivativeOf" ->
          cx.differentiates()
              ? Sym.of(OwnDerivatives.following(out, cx.scalar(a.get(0)), cx.scalar(a.get(1))))
              : a.get(0);
      case "withoutDerivativeWhere" -> cx.differentiates() ? withoutDerivative(a) : a.get(0);
      case "differentiate" ->
          cx.partials.differentiate(a.get(0), cx.constant(a.get(1), "An order"));
      case "enclosing" -> cx.partials.enclosing(known(a.get(0), Class.class));
      case "variableNumber" -> cx.partials.number(a.get(0), cx.scalar(a.get(1)));
      case "variable" -> cx.partials.variable(a.get(0), cx.scalar(a.get(1)), cx.scalar(a.get(2)));
      case "attach" -> {
        notes.put(a.get(0), a.get(1));
        yield a.get(0);
      }
      case "attached" -> notes.getOrDefault(a.get(0), Sym.NULL);
      case "inKernel" -> Sym.of(true);
      case "unroll" -> {
        Objects.requireNonNull(cx.frame().caller).unroll =
            cx.constant(a.get(0), "An unroll factor");
        yield Sym.NULL;
      }
      case "newRecord" ->
          newRecord(known(a.get(0), Constructor.class), cx.arrays.elements(a.get(1)));
      case "component" -> {
        Field field = known(a.get(0), Field.class);
        Sym value = cx.references.get(a.get(1), field);
        yield field.getType().isPrimitive() ? References.box(field.getType(), value) : value;
      }
      default ->
          throw cx.error(
              "This method runs on the host, and cannot be called inside a kernel",
              "Call it before or after the launch");
    };
  }

  private Sym withoutDerivative(List<Sym> a) {
    return Sym.of(
        cx.out.apply(
            Op.NO_DERIVATIVE,
            cx.scalar(a.get(0)),
            cx.out.toCondition(cx.scalar(a.get(1))),
            Constant.of(
                cx.messages.number(ArithmeticException.class, known(a.get(2), String.class)))));
  }

  private Sym access(List<Sym> a) {
    Op op = known(a.get(1), Op.class);
    Element element = known(a.get(2), Element.class);
    Order order = known(a.get(3), Order.class);
    Value[] operands = new Value[op == Op.LOAD ? 0 : op == Op.COMPARE_AND_EXCHANGE ? 2 : 1];
    for (int i = 0; i < operands.length; i++)
      operands[i] = cx.buffers.fromWord(element.type(), cx.scalar(a.get(6 + i)));
    Sym result =
        cx.forEachOption(
            a.get(4),
            reach ->
                cx.buffers.access(
                    op,
                    a.get(0),
                    element,
                    order,
                    known(reach, Reach.class),
                    cx.scalar(a.get(5)),
                    operands));
    return Sym.of(
        result instanceof Sym.Scalar scalar ? cx.buffers.toWord(scalar.value()) : Constant.of(0L));
  }

  private Sym tileOperation(Op op, Sym record, Sym plain) {
    List<Value> operands = new ArrayList<>();
    if (!(record instanceof Sym.Null)) flatten(Sym.classOf(record), record, operands);
    cx.out.block(
        _ -> {
          cx.out.emit(op, Type.VOID, operands.toArray(Value[]::new));
          cx.calls.virtual(Runnable.class, "run", ConstantDescs.MTD_void, List.of(plain));
        });
    return Sym.NULL;
  }

  private void flatten(Class<?> type, Sym value, List<Value> into) {
    if (type.isPrimitive()) into.add(cx.scalar(value));
    else if (type == Memory.class) into.add(cx.buffers.offset(value));
    else
      for (RecordComponent part : type.getRecordComponents())
        flatten(part.getType(), cx.references.get(value, field(part)), into);
  }

  private static Field field(RecordComponent part) {
    try {
      return part.getDeclaringRecord().getDeclaredField(part.getName());
    } catch (NoSuchFieldException e) {
      throw new LinkageError(part.getName(), e);
    }
  }

  private Value[] scalars(List<Sym> values) {
    return values.stream().map(cx::scalar).toArray(Value[]::new);
  }

  private Sym matrixProduct(List<Sym> a) {
    MatrixFormat format = known(a.get(3), MatrixFormat.class);
    List<Value> operands =
        new ArrayList<>(
            List.of(
                cx.buffers.offset(a.get(1)),
                cx.buffers.offset(a.get(2)),
                Constant.of(cx.machine.waveSize()),
                format.asOperand()));
    for (Sym size : a.subList(4, a.size()))
      operands.add(Constant.of(cx.constant(size, "The shape and type of a tile in a product")));
    cx.buffers.access(
        Op.MATRIX_PRODUCT,
        a.get(0),
        format.sum(),
        Order.PLAIN,
        Reach.BLOCK,
        Constant.of(0L),
        operands.toArray(Value[]::new));
    return Sym.NULL;
  }

  private Sym newRecord(Constructor<?> canonical, List<Sym> components) {
    Class<?>[] types = canonical.getParameterTypes();
    List<Sym> arguments = new ArrayList<>();
    for (int i = 0; i < types.length; i++)
      arguments.add(
          types[i].isPrimitive() ? cx.references.unbox(components.get(i)) : components.get(i));
    MethodTypeDesc type =
        MethodTypeDesc.ofDescriptor(MethodType.methodType(void.class, types).descriptorString());
    return cx.calls.construct(
        cx.references.allocate(canonical.getDeclaringClass()), type, arguments);
  }

  private Sym signal(Op op, Value... operands) {
    cx.out.emit(op, Type.VOID, operands);
    return Sym.NULL;
  }

  private Value width(Sym width) {
    return Constant.of(cx.constant(width, "The width of a group of lanes"));
  }

  private Value laneValue(Sym wide, Sym word) {
    return cx.buffers.fromWord(
        cx.constant(wide, "The type of a shuffled value") != 0 ? Type.I64 : Type.I32,
        cx.scalar(word));
  }

  private <T> T known(Sym value, Class<T> type) {
    if (value instanceof Sym.Host host && host.isConstant()) return type.cast(host.object);
    throw cx.error(
        "An element type or a memory scope here depends on a value that is computed in the kernel",
        "Branch around the whole access instead");
  }
}
