package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;

/** The lanes that are running, which are never none. */
final class ActiveLanes {
  private final Code code;
  private final Masks masks;
  private final Scalars scalars;

  /** An {@code int} with a bit for each lane. */
  final Register all;

  private final Register bits;

  /** The same in mask registers, if there are such. */
  private final Register[] kept;

  /** Whether all lanes are known to be running. */
  boolean full = true;

  ActiveLanes(Vectors vectors, Masks masks, Scalars scalars) {
    code = vectors.code;
    this.masks = masks;
    this.scalars = scalars;
    all = scalars.constant(vectors.allLanes());
    bits = code.mutable(Register.Bank.GENERAL, Integer.BYTES);
    kept = new Register[vectors.hasMasks ? vectors.parts(false) : 0];
    for (int part = 0; part < kept.length; part++) kept[part] = code.mutable(Register.Bank.MASK, 0);
    set(all);
  }

  /** A register that changes with them, so that it must be copied to be kept. */
  Register bits() {
    return full ? all : bits;
  }

  Register[] mask() {
    return full || kept.length == 0 ? masks.ofBits(bits()) : kept;
  }

  void set(Register lanes) {
    code.move(bits, lanes);
    Register[] mask = kept.length == 0 ? kept : masks.ofBits(lanes);
    for (int part = 0; part < kept.length; part++) code.move(kept[part], mask[part]);
    full = lanes == all;
  }

  /** Those of the lanes that are running. */
  Register among(Register lanes) {
    return full ? lanes : scalars.integer(Op.AND, Type.I32, lanes, bits);
  }

  Condition areAll() {
    return scalars.compare(Op.EQ, Type.I32, bits, all);
  }
}
