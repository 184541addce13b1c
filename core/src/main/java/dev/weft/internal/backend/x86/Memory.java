package dev.weft.internal.backend.x86;

import static dev.weft.internal.backend.x86.Floats.XMM;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.backend.asm.Target;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.Run;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plain loads and stores. A lane that rests touches nothing. */
final class Memory {
  static final Register[] NOTHING = {};

  private final Context context;
  private final Code code;
  private final Scalars scalars;
  private final Vectors vectors;
  private final Operands operands;
  private final ActiveLanes active;
  private final Gathers gathers;
  private final Strides strides;

  Memory(Context context) {
    this.context = context;
    code = context.code;
    scalars = context.scalars;
    vectors = context.vectors;
    operands = context.operands;
    active = context.active;
    gathers = new Gathers(context);
    strides = new Strides(context);
  }

  Register[] load(Instruction load) {
    Element element = load.access().element();
    Place place = new Place(context, load);
    if (!operands.spread(load).isVarying()) return new Register[] {once(element, place.first)};
    if (place.isUniform()) return vectors.broadcast(once(element, place.first), element.type());
    if (place.varying.isEmpty() && place.stride == element.bytes())
      return neighbours(load, place, place.first);
    if (Strides.suit(place, element))
      return context.ifAllRun(() -> strides.load(place, element), () -> gathers.load(load, place));
    Value position = likelyRun(place, element);
    if (position == null) return gathers.load(load, place);
    Type type = position.type();
    Register[] positions = operands.vector(position);
    Register first = scalars.bitcast(type.isWide() ? Type.F64 : Type.F32, type, positions[0]);
    Register[] breaks =
        context.masks.compare(Op.NE, type, positions, vectors.sequence(first, type, 1));
    return context.usually(
        Condition.isZero(active.among(context.masks.bits(breaks))),
        () -> {
          Address start =
              place.plus(place.first, scalars.convert(type, Type.I64, first), element.bytes());
          return neighbours(load, place, start);
        },
        () -> gathers.load(load, place));
  }

  void store(Instruction store) {
    Element element = store.access().element();
    Value value = store.operand(2);
    Place place = new Place(context, store);
    Supplier<Register[]> scatter = () -> gathers.store(store, place);
    if (place.isUniform()) {
      scalars.store(element, place.first, ofLastLane(value));
    } else if (place.varying.isEmpty() && place.stride == element.bytes()) {
      Register[] parts = operands.vector(value);
      if (vectors.hasMasks) write(element, place.first, parts, !active.full);
      else
        context.ifAllRun(
            () -> write(element, place.first, parts, false),
            element.bytes() < Integer.BYTES
                ? scatter
                : () -> write(element, place.first, parts, true));
    } else if (Strides.suit(place, element) && strides.canStore(element)) {
      context.ifAllRun(() -> strides.store(place, element, operands.vector(value)), scatter);
    } else {
      gathers.store(store, place);
    }
  }

  /** Zeroes a local array of scalar code. */
  void clear(Buffer buffer) {
    Address start = context.layout.of(buffer);
    Register zero = scalars.constant(Constant.zero(Type.F64));
    Register left = code.mutable(Register.Bank.GENERAL, Long.BYTES);
    code.move(left, scalars.constant(buffer.bytes()));
    Target again = new Target();
    code.mark(again);
    code.move(left, scalars.integer(Op.ADD, Type.I64, left, -XMM));
    code.perform(new Insn(Opcode.VMOVUPS_STORE, XMM).first(zero).at(start.indexed(left, 1)));
    code.jumpIf(Condition.isZero(left).negated(), again);
  }

  /** The store of the last lane is the one that stays. */
  private Register ofLastLane(Value value) {
    if (operands.spread(value).isUniform()) return operands.scalar(value);
    Register zeros = scalars.integer(Op.NUMBER_OF_LEADING_ZEROS, Type.I32, active.bits(), 0);
    return context.mailbox.read(value, scalars.integer(Op.XOR, Type.I32, zeros, Integer.SIZE - 1));
  }

  /** The index, if it is one that mostly counts up through the lanes, as a clamped one does. */
  private @Nullable Value likelyRun(Place place, Element element) {
    if (place.stride != 0 || place.varying.size() != 1) return null;
    Place.Term only = place.varying.getFirst();
    return only.scale() == element.bytes() && Run.oftenCountsUp(only.value(), context.divergence)
        ? Objects.requireNonNullElse(Operands.widened(only.value()), only.value())
        : null;
  }

  /** A float is likely to meet vectors, and filling all lanes costs a load nothing. */
  private Register once(Element element, Address address) {
    if (vectors.lanes == 1 || !element.type().isFloating()) return scalars.load(element, address);
    Opcode opcode = Vectors.broadcastOpcode(element.type().isWide());
    return code.compute(new Insn(opcode, vectors.size).at(address)).markBroadcast();
  }

  private Register[] neighbours(Instruction load, Place place, Address first) {
    Element element = load.access().element();
    boolean narrow = element.bytes() < Integer.BYTES;
    // On AMD's CPUs, loads with a mask take a fifth longer to stream through main memory.
    boolean streams = !narrow && load.access().buffer().space() == Buffer.Space.GLOBAL;
    if (vectors.hasMasks && !streams) return read(element, first, !active.full);
    return context.ifAllRun(
        () -> read(element, first, false),
        () -> narrow ? gathers.load(load, place) : read(element, first, true));
  }

  private Register[] read(Element element, Address first, boolean masked) {
    boolean wide = element.type().isWide();
    Register[] parts = new Register[vectors.parts(wide)];
    for (int part = 0; part < parts.length; part++) {
      Register mask = masked ? mask(wide, part) : null;
      Address address = partOf(first, element, part);
      // As they lie, they suit a conversion from f16 and a store, and need not be packed again.
      parts[part] =
          element == Element.I16 && vectors.hasMasks
              ? vectors.unpackWords(
                  code.compute(new Insn(Opcode.VMOVDQU16, vectors.size / 2).mask(mask).at(address)))
              : code.compute(read(vectors, element, mask).at(address));
    }
    return parts;
  }

  /** The load of one register, with zeros in the lanes that a mask leaves out. */
  static Insn read(Vectors vectors, Element element, @Nullable Register mask) {
    if (mask != null && !vectors.hasMasks)
      return new Insn(Opcode.VMASKMOVPS, vectors.size).first(mask);
    Opcode opcode =
        switch (element) {
          case I8 -> Opcode.VPMOVSXBD;
          case I16 -> Opcode.VPMOVSXWD;
          case U16 -> Opcode.VPMOVZXWD;
          case I32, F32 -> Opcode.VMOVUPS;
          case I64, F64 -> Opcode.VMOVUPD;
        };
    return new Insn(opcode, vectors.size).mask(mask);
  }

  private Register[] write(Element element, Address first, Register[] parts, boolean masked) {
    for (int part = 0; part < parts.length; part++) {
      Register mask = masked ? mask(element.type().isWide(), part) : null;
      code.perform(write(vectors, element, parts[part], mask).at(partOf(first, element, part)));
    }
    return NOTHING;
  }

  /** The store of one register, but for the lanes that a mask leaves out. */
  static Insn write(Vectors vectors, Element element, Register value, @Nullable Register mask) {
    Code code = vectors.code;
    int size = vectors.size;
    if (element.bytes() == Short.BYTES) {
      Opcode opcode = vectors.hasMasks ? Opcode.VMOVDQU16_STORE : Opcode.VMOVUPS_STORE;
      return new Insn(opcode, size / 2).first(vectors.packWords(value)).mask(mask);
    }
    if (vectors.hasMasks || (mask == null && element != Element.I8)) {
      Opcode whole = element.type().isWide() ? Opcode.VMOVUPD_STORE : Opcode.VMOVUPS_STORE;
      Opcode opcode = element == Element.I8 ? Opcode.VPMOVDB_STORE : whole;
      return new Insn(opcode, size).first(value).mask(mask);
    }
    if (mask != null) return new Insn(Opcode.VMASKMOVPS_STORE, size).first(value).third(mask);
    Register bytes = code.constants().broadcast(0xFF, false);
    Register words = vectors.packWords(code.apply(Opcode.VPAND, size, value, bytes));
    return new Insn(Opcode.VMOVSD_STORE, XMM)
        .first(code.apply(Opcode.VPACKUSWB, XMM, words, words));
  }

  private Register mask(boolean wide, int part) {
    return wide ? context.masks.wide(active.mask(), part) : active.mask()[part];
  }

  private Address partOf(Address first, Element element, int part) {
    return first.plus(part * vectors.lanesPerPart(element.type().isWide()) * element.bytes());
  }
}
