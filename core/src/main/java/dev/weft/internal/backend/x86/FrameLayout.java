package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.LaneProgram;
import java.util.HashMap;
import java.util.Map;

/** Where the code finds its arguments and buffers. */
final class FrameLayout {
  final FrameFields fields;

  private final Code code;
  private final Map<Integer, Register> loaded = new HashMap<>();
  private final Map<Buffer, Address> places = new HashMap<>();

  FrameLayout(Code code, LaneProgram program) {
    this.code = code;
    fields = new FrameFields(code.frame(), program);
  }

  Register word(Value.Argument argument) {
    return field(fields.words + argument.index() * Long.BYTES, argument.type());
  }

  /** A word that stays the same while the code runs. */
  Register field(int offset, Type type) {
    int key = type.isFloating() ? -offset : offset;
    return loaded.computeIfAbsent(key, _ -> code.argument(Scalars.bank(type), offset));
  }

  /** Where a buffer starts. It can take an index. */
  Address of(Buffer buffer) {
    if (buffer.isGlobal())
      return Address.at(field(fields.words + buffer.argument() * Long.BYTES, Type.I64), 0);
    if (buffer.space() == Buffer.Space.SHARED) return Address.at(field(fields.shared, Type.I64), 0);
    boolean local = buffer.space() == Buffer.Space.LOCAL;
    Address place = places.get(buffer);
    if (place == null) {
      place =
          local
              ? Address.inFrame(code.frame().reserve(buffer.bytes()))
              : code.constants().table(buffer.contents());
      places.put(buffer, place);
    }
    return local ? place : Address.at(code.pure(new Insn(Opcode.LEA, Long.BYTES).at(place)), 0);
  }
}
