package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;

/** A thread's variable, which a lowering can keep across a kernel's loops without changing them. */
final class Register {
  private static final Value ZERO = Constant.of(0L);

  private final Builder out;
  private final Access access;

  Register(Builder out, String name, Type type) {
    this.out = out;
    access = Access.plain(Buffer.local(name, Long.BYTES), Element.of(type));
  }

  Value get() {
    return out.access(Op.LOAD, access, ZERO, ZERO);
  }

  Value isSet() {
    return out.toCondition(get());
  }

  void set(Value value) {
    out.access(Op.STORE, access, ZERO, ZERO, value);
  }

  void set(int value) {
    set(Constant.of(value));
  }
}
