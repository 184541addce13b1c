package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Starts a team's products, and waits for them. Where teams take turns, one has the turn from its
 * first product to its next wait.
 */
final class TeamProducts {
  private static final Value ZERO = Constant.of(0L);

  /** The barriers below this are the block's and the consumers'. */
  private static final int FIRST_TURN = 2;

  private final Builder out;
  private final TeamPlan plan;
  private final Overlap overlap;
  private final Value team;
  private final Function<TileDeclaration, Value> elements;
  private final Register hasTurn;

  /** Where the right factor of the product that is put off lies, plus one, or 0 if none is due. */
  private final Register due;

  private final Map<Label, Access> packed = new HashMap<>();

  TeamProducts(
      Builder out,
      TeamPlan plan,
      Overlap overlap,
      Value team,
      Function<TileDeclaration, Value> elements) {
    this.out = out;
    this.plan = plan;
    this.overlap = overlap;
    this.team = team;
    this.elements = elements;
    hasTurn = new Register(out, "hasTurn", Type.I32);
    due = new Register(out, "due", Type.I32);
  }

  /** The last team gives the first its turn. */
  void start() {
    if (overlap.putOff() != null) due.set(0);
    if (!overlap.suitsTurns()) return;
    hasTurn.set(out.toInt(out.apply(Op.EQ, team, Constant.of(plan.teams() - 1))));
    passTurn();
  }

  void multiply(TileSite site) {
    out.at(site.operation().line(), false);
    if (site.is(Op.TILE_HELD_PRODUCT)) pack(site);
    Value right = elements.apply(site.tile(2));
    if (overlap.isPutOff(site)) {
      due.set(out.apply(Op.ADD, right, Constant.of(1)));
      return;
    }
    issue(site, takeTurn(), right);
    commit(false);
    if (overlap.putOff() != null) issueDue();
  }

  private void commit(boolean empty) {
    out.emit(Op.PRODUCTS_COMMIT, Type.VOID, Constant.of(empty ? 1 : 0));
  }

  /** A held factor is another tile of sums, whose layout is the one that the instruction wants. */
  private void pack(TileSite site) {
    Access wide = Access.plain(Objects.requireNonNull(site.held()), Element.F32);
    for (long word = 0; word < packedOf(site).buffer().bytes() / Integer.BYTES; word++) {
      Value low = out.access(Op.LOAD, wide, ZERO, Constant.of(2 * word));
      Value high = out.access(Op.LOAD, wide, ZERO, Constant.of(2 * word + 1));
      Value both = out.emit(Op.PACK_HALVES, Type.I32, low, high, site.operation().operand(4));
      out.access(Op.STORE, packedOf(site), ZERO, Constant.of(word), both);
    }
  }

  private Access packedOf(TileSite site) {
    int bytes = Objects.requireNonNull(site.held()).bytes() / 2;
    return packed.computeIfAbsent(
        site.label(), _ -> Access.plain(Buffer.local("packed", bytes), Element.I32));
  }

  /** It makes a group even if nothing is due, so that the waits can count. */
  private void issueDue() {
    Value right = due.get();
    out.block(
        end -> {
          out.exitIf(
              out.not(out.toCondition(right)),
              () -> {
                commit(true);
                out.jump(end);
              });
          issue(
              Objects.requireNonNull(overlap.putOff()),
              Constant.of(0),
              out.apply(Op.SUB, right, Constant.of(1)));
          commit(false);
        });
    due.set(0);
  }

  private void issue(TileSite site, Value turn, Value rightElements) {
    TeamLayout layout = Objects.requireNonNull(TeamPlan.layoutOf(site, plan.kernel));
    Operand right = Objects.requireNonNull(plan.operands.get(site.tile(2)));
    boolean held = site.is(Op.TILE_HELD_PRODUCT);
    List<Value> operands = new ArrayList<>(List.of(ZERO, ZERO, turn, rightElements));
    if (held) {
      for (long word = 0; word < packedOf(site).buffer().bytes() / Integer.BYTES; word++)
        operands.add(out.access(Op.LOAD, packedOf(site), ZERO, Constant.of(word)));
    } else {
      operands.addAll(
          List.of(
              layout.firstColumn(out, team),
              elements.apply(site.tile(0)),
              layout.firstRow(out, team)));
    }
    addConstants(
        operands,
        site.operation().constantOperand(4),
        overlap.isFresh(site.block()) ? 1 : 0,
        layout.slabs(),
        layout.partColumns(),
        site.flag(3) ? right.tile().columns() : right.tile().rows());
    addLayout(operands, right, site.flag(3) == right.flipped());
    if (!held) {
      Operand left = Objects.requireNonNull(plan.operands.get(site.tile(0)));
      addLayout(operands, left, site.flag(1) != left.flipped());
    }
    out.access(
        held ? Op.TEAM_HELD_PRODUCT : Op.TEAM_PRODUCT,
        Access.plain(Objects.requireNonNull(site.sums()), Element.F32),
        operands.toArray(Value[]::new));
  }

  void await(Overlap.Wait wait) {
    if (wait.flushes()) issueDue();
    else if (wait.complete() && overlap.putOff() != null) out.emit(Op.SCHEDULE_FENCE, Type.VOID);
    if (overlap.suitsTurns()) passTurn();
    out.emit(Op.PRODUCTS_AWAIT, Type.VOID, Constant.of(wait.complete() ? 0 : 1));
    for (Buffer buffer : wait.sums())
      out.access(
          Op.SUMS_READY,
          Access.plain(buffer, Element.F32),
          ZERO,
          ZERO,
          Constant.of(buffer.bytes() / Float.BYTES));
  }

  /** Waits for all but the last. */
  void awaitEarlier() {
    out.emit(Op.PRODUCTS_AWAIT, Type.VOID, Constant.of(1));
  }

  /** The barrier that a product must pass first, or 0. */
  private Value takeTurn() {
    if (!overlap.suitsTurns()) return Constant.of(0);
    Value barrier = out.apply(Op.SELECT, hasTurn.isSet(), Constant.of(0), turnOf(team));
    hasTurn.set(1);
    return barrier;
  }

  private void passTurn() {
    Value next =
        out.apply(
            Op.REMAINDER_UNSIGNED,
            out.apply(Op.ADD, team, Constant.of(1)),
            Constant.of(plan.teams()));
    out.emit(
        Op.TURN_PASS,
        Type.VOID,
        out.apply(Op.SELECT, hasTurn.isSet(), turnOf(next), Constant.of(0)));
    hasTurn.set(0);
  }

  private Value turnOf(Value taker) {
    return out.apply(Op.ADD, taker, Constant.of(FIRST_TURN));
  }

  private static void addLayout(List<Value> operands, Operand factor, boolean linesCrossTheDepth) {
    addConstants(operands, linesCrossTheDepth ? 1 : 0, factor.width(), factor.panelBytes());
  }

  static void addConstants(List<Value> operands, int... constants) {
    for (int constant : constants) operands.add(Constant.of(constant));
  }
}
