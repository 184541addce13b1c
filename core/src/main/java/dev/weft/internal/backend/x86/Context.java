package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.backend.asm.Target;
import dev.weft.internal.compiler.lanes.Divergence;
import dev.weft.internal.compiler.lanes.LaneProgram;
import java.util.function.Supplier;

/** What all parts of one kernel's lowering work with. */
final class Context {
  final Code code;
  final Divergence divergence;
  final Scalars scalars;
  final Vectors vectors;
  final Masks masks;
  final Shuffles shuffles;
  final FrameLayout layout;
  final ActiveLanes active;
  final Operands operands;
  final Mailbox mailbox;

  Context(LaneProgram program, Isa isa) {
    code = new Code(isa);
    divergence = program.divergence();
    scalars = new Scalars(code);
    vectors = new Vectors(code, program.lanes());
    masks = new Masks(vectors, scalars);
    shuffles = new Shuffles(vectors, masks, scalars);
    layout = new FrameLayout(code, program);
    active = new ActiveLanes(vectors, masks, scalars);
    operands = new Operands(program, vectors, masks, scalars, layout);
    mailbox = new Mailbox(this);
  }

  /**
   * Takes the first way if the condition holds, and else the second, which lies out of the way.
   * Both give as many vectors.
   */
  Register[] usually(Condition holds, Supplier<Register[]> usual, Supplier<Register[]> otherwise) {
    Target rare = new Target();
    Target done = new Target();
    code.jumpIf(holds.negated(), rare);
    code.openScope();
    Register[] results = usual.get().clone();
    for (int part = 0; part < results.length; part++) results[part] = code.copy(results[part]);
    code.closeScope();
    code.jump(done);
    code.openCold(rare);
    Register[] others = otherwise.get();
    for (int part = 0; part < results.length; part++) code.move(results[part], others[part]);
    code.jump(done);
    code.closeCold();
    code.mark(done);
    return results;
  }

  /** Likewise, with the first way for when all lanes are running. */
  Register[] ifAllRun(Supplier<Register[]> usual, Supplier<Register[]> otherwise) {
    return active.full ? usual.get() : usually(active.areAll(), usual, otherwise);
  }
}
