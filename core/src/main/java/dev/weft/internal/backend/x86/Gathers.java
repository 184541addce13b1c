package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Accesses at which each lane has an address of its own. */
final class Gathers {
  /** What an access does for one lane. It gives null if it has no result. */
  interface LaneAccess {
    @Nullable Register write(Address address, List<Register> values);
  }

  /** Each lane's distance from an address, in units of {@code scale}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Offsets(Address base, Register[] units, boolean wide, int scale) {}

  private final Context context;
  private final Vectors vectors;
  private final Masks masks;
  private final Operands operands;

  Gathers(Context context) {
    this.context = context;
    vectors = context.vectors;
    masks = context.masks;
    operands = context.operands;
  }

  Register[] load(Instruction load, Place place) {
    Element element = load.access().element();
    Offsets offsets = offsets(load, place);
    return element.bytes() < Integer.BYTES
        ? fromWords(element, offsets)
        : gather(element.type().isWide(), offsets);
  }

  /** Takes a narrow element out of the aligned word that holds it, which lies in the same page. */
  private Register[] fromWords(Element element, Offsets offsets) {
    Scalars scalars = context.scalars;
    Type type = offsets.wide ? Type.I64 : Type.I32;
    Integers integers = new Integers(vectors, masks, type);
    Integers ints = new Integers(vectors, masks, Type.I32);
    Register start = context.code.pure(new Insn(Opcode.LEA, Long.BYTES).at(offsets.base));
    Register[] bytes = vectors.broadcast(scalars.integer(Op.AND, Type.I64, start, 3), type);
    Register[] words = offsets.units;
    int perWord = Integer.BYTES / offsets.scale;
    if (perWord > 1) {
      Register[] within = integers.apply(Op.AND, words, perWord - 1);
      bytes = integers.apply(Op.ADD, bytes, integers.apply(Op.MUL, within, offsets.scale));
      words = integers.apply(Op.SHR, words, Integer.numberOfTrailingZeros(perWord));
      words = integers.apply(Op.ADD, words, integers.apply(Op.USHR, bytes, 2));
    }
    Address aligned = Address.at(scalars.integer(Op.AND, Type.I64, start, -Integer.BYTES), 0);
    Register[] whole =
        gather(
            false,
            new Offsets(aligned, words, offsets.wide, Math.max(offsets.scale, Integer.BYTES)));
    // To the top, and then down with or without its sign. A distance counts only its low five bits.
    int spare = Integer.SIZE - Byte.SIZE * element.bytes();
    Register[] below =
        ints.apply(Op.MUL, offsets.wide ? vectors.narrow(bytes, false) : bytes, Byte.SIZE);
    Register[] raised =
        ints.apply(Op.SHL, whole, ints.apply(Op.SUB, vectors.constant(spare, false), below));
    return ints.apply(element == Element.U16 ? Op.USHR : Op.SHR, raised, spare);
  }

  private Register[] gather(boolean wide, Offsets offsets) {
    Opcode opcode = (offsets.wide ? Opcode.VPGATHERQ : Opcode.VPGATHERD).wide(wide);
    Register[] parts =
        vectors.each(
            wide || offsets.wide, part -> context.code.compute(insn(opcode, offsets, wide, part)));
    return offsets.wide && !wide ? vectors.joinHalves(parts) : parts;
  }

  Register[] store(Instruction store, Place place) {
    Element element = store.access().element();
    if (element.bytes() < Integer.BYTES || !vectors.hasMasks)
      return oneByOne(
          store,
          place,
          (address, values) -> {
            context.scalars.store(element, address, values.getFirst());
            return null;
          });
    Offsets offsets = offsets(store, place);
    boolean wide = element.type().isWide();
    Opcode opcode = (offsets.wide ? Opcode.VPSCATTERQ : Opcode.VPSCATTERD).wide(wide);
    Register[] value = operands.vector(store.operand(2));
    for (int part = 0; part < vectors.parts(wide || offsets.wide); part++) {
      Register data = offsets.wide && !wide ? vectors.half(value, part) : value[part];
      context.code.perform(insn(opcode, offsets, wide, part).first(data));
    }
    return Memory.NOTHING;
  }

  /** The values are the lane's own of the access's operands after its index. */
  Register[] oneByOne(Instruction access, Place place, LaneAccess body) {
    List<Value> inputs = new ArrayList<>(access.operands().subList(2, access.operands().size()));
    int values = inputs.size();
    List<Place.Term> terms = place.varying;
    // The mailbox has room for so many.
    boolean apart = terms.size() <= 2;
    if (apart) {
      for (Place.Term term : terms)
        inputs.add(Objects.requireNonNullElse(Operands.widened(term.value()), term.value()));
    } else {
      inputs.addAll(access.operands().subList(0, 2));
    }
    Address start =
        apart ? place.withoutIndex(place.first) : context.layout.of(access.access().buffer());
    return context.mailbox.forEachLane(
        inputs,
        access.type(),
        (lane, own) -> {
          Address address =
              apart && place.stride != 0 ? place.plus(start, lane, place.stride) : start;
          for (int k = values; k < own.length; k++) {
            long scale =
                apart
                    ? terms.get(k - values).scale()
                    : k == values ? 1 : access.access().element().bytes();
            Register term = context.scalars.convert(inputs.get(k).type(), Type.I64, own[k]);
            address = place.plus(address, term, scale);
          }
          return body.write(address, Arrays.asList(own).subList(0, values));
        });
  }

  private Insn insn(Opcode opcode, Offsets offsets, boolean wide, int part) {
    Register[] active = context.active.mask();
    Register mask =
        wide ? masks.wide(active, part) : offsets.wide ? masks.half(active, part) : active[part];
    Register index =
        wide && !offsets.wide ? vectors.half(offsets.units, part) : offsets.units[part];
    return new Insn(opcode, vectors.size).mask(mask).at(offsets.base.indexed(index, offsets.scale));
  }

  private Offsets offsets(Instruction access, Place place) {
    Address base = place.withoutIndex(place.first);
    if (place.stride == 0 && place.varying.size() == 1) {
      Place.Term only = place.varying.getFirst();
      Value narrow = Operands.widened(only.value());
      if (only.scale() <= Long.BYTES && Long.bitCount(only.scale()) == 1) {
        Register[] units = operands.vector(narrow != null ? narrow : only.value());
        return new Offsets(base, units, narrow == null, (int) only.scale());
      }
    }
    boolean near =
        place.varying.isEmpty()
            ? Math.abs(place.stride) < Integer.MAX_VALUE / vectors.lanes
            : access.access().buffer().space() == Buffer.Space.LOCAL;
    Type type = near ? Type.I32 : Type.I64;
    Integers integers = new Integers(vectors, masks, type);
    Register[] sum = vectors.sequence(context.scalars.constant(0), type, place.stride);
    for (Place.Term term : place.varying) {
      Register[] units = near ? operands.narrowed(term.value()) : operands.vector(term.value());
      sum = integers.apply(Op.ADD, sum, integers.apply(Op.MUL, units, term.scale()));
    }
    return new Offsets(base, sum, !near, 1);
  }
}
