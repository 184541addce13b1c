package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kernel as its own threads run it, with products by teams, and waits in place of bulk loads.
 */
final class Consumers extends Role {
  private static final Value ZERO = Constant.of(0L);

  private final Value team;
  private final boolean canFail;
  private final boolean touchesOperands;

  /**
   * Whether this thread has faulted. It stays with its team, which needs it, but stores no more.
   */
  private final Register failed = new Register(out, "failed", Type.I32);

  private final Stages stages = new Stages(out);

  /** The end of the map or store that is being copied. */
  private @Nullable Label operationEnd;

  private boolean writesShared;

  private final Overlap overlap;
  private final TeamProducts products;

  Consumers(Builder out, TeamPlan plan, Value team, Value paired) {
    super(out, plan, paired);
    overlap = new Overlap(plan);
    products = new TeamProducts(out, plan, overlap, team, this::elements);
    this.team = team;
    canFail = plan.threadsCanFail();
    touchesOperands = plan.threadsTouchOperands();
  }

  @Override
  void run() {
    products.start();
    super.run();
  }

  @Override
  void runBlock(Value index) {
    if (canFail) failed.set(0);
    super.runBlock(index);
    // The next block of the grid expects shared memory to be its own.
    if (writesShared && plan.isPipelined()) barrier();
  }

  @Override
  public void copy(Node node) {
    TileSite site = plan.siteOf(node);
    Overlap.Wait wait = overlap.before(node);
    if (wait != null) products.await(wait);
    if (node instanceof Node.Return) {
      leave();
    } else if (site == null) {
      if (!overlap.isFresh(node)) super.copy(node);
    } else if (site.isProduct()) {
      multiply(site);
    } else if (!site.isLoad()) {
      mapOrStore(site);
    } else if (windowOf(site) == null) {
      super.copy(node);
    } else {
      ringOf(site).consume(overlap.freesLate(site));
    }
  }

  private void multiply(TileSite site) {
    products.multiply(site);
    List<TileSite> loads = overlap.lateLoadsOf(site);
    if (!loads.isEmpty()) products.awaitEarlier();
    loads.forEach(load -> ringOf(load).freePrevious());
  }

  private void leave() {
    if (operationEnd == null) {
      leaveBlock();
      return;
    }
    failed.set(1);
    out.jump(operationEnd);
  }

  private void mapOrStore(TileSite site) {
    out.block(
        end -> {
          Window window = windowOf(site);
          if (window != null)
            out.exitIf(suitsBulkStore(site, window), () -> store(site, window, end));
          if (site.is(Op.TILE_STORE)) out.exitIf(hasFailed(), () -> out.jump(end));

          operationEnd = end;
          super.copy(site.block());
          operationEnd = null;
        });
  }

  private Value hasFailed() {
    return canFail ? failed.isSet() : Constant.FALSE;
  }

  private Value suitsBulkStore(TileSite site, Window window) {
    Value clipped = out.apply(Op.AND, engineReaches(site, window), engineClips(site, window));
    if (!canFail) return clipped;
    Value failures = out.emit(Op.BALLOT, Type.I64, Constant.of(TeamLayout.WAVE_SIZE), hasFailed());
    return out.apply(Op.AND, clipped, out.apply(Op.EQ, failures, ZERO));
  }

  /** What {@link TensorMap#suits} asks, and that the tile is aligned in the matrix. */
  private Value engineReaches(TileSite store, Window window) {
    long bytes = TeamPlan.storedBytes(store);
    Value stride = value(window.lineStride());
    Value unaligned =
        out.apply(
            Op.AND,
            out.apply(Op.OR, stride, value(window.along())),
            Constant.of(Buffer.ALIGNMENT / bytes - 1));
    return Stream.of(
            out.toCondition(value(store.operation().operand(3))),
            out.apply(
                Op.EQ,
                out.apply(Op.AND, value(window.offset()), Constant.of(Buffer.ALIGNMENT - 1L)),
                ZERO),
            out.apply(Op.EQ, unaligned, ZERO),
            isFromOneTo(stride, TensorMap.MAX_STRIDE / bytes),
            isFromOneTo(value(window.lineLength()), TensorMap.MAX_EXTENT),
            isFromOneTo(value(window.lines()), TensorMap.MAX_EXTENT))
        .reduce(Constant.TRUE, (all, next) -> out.apply(Op.AND, all, next));
  }

  private Value isFromOneTo(Value value, long most) {
    return out.apply(Op.LT_UNSIGNED, out.apply(Op.SUB, value, Constant.of(1L)), Constant.of(most));
  }

  /**
   * An engine cannot clip a box at a matrix's start. At a line's end it writes whole units of 16
   * bytes, and would put zeros over what follows the line.
   */
  private Value engineClips(TileSite store, Window window) {
    Value along = value(window.along());
    Value length = value(window.lineLength());
    long unit = Buffer.ALIGNMENT / TeamPlan.storedBytes(store);
    long columns = store.operation().constantOperand(1);
    Value startsInside = out.apply(Op.LE, ZERO, out.apply(Op.OR, along, value(window.line())));
    Value endsInside = out.apply(Op.LE, along, out.apply(Op.SUB, length, Constant.of(columns)));
    Value wholeUnits = out.apply(Op.EQ, out.apply(Op.AND, length, Constant.of(unit - 1)), ZERO);
    return out.apply(Op.AND, startsInside, out.apply(Op.OR, endsInside, wholeUnits));
  }

  private void store(TileSite site, Window window, Label end) {
    TeamLayout layout = Objects.requireNonNull(TeamPlan.layoutOf(site, plan.kernel));
    Residency residency = plan.residency();
    int map = mapOf(site);
    List<Value> operands =
        new ArrayList<>(
            List.of(
                ZERO,
                ZERO,
                Constant.of(map),
                Constant.of(residency.scratch()),
                out.apply(
                    Op.ADD,
                    Window.coordinate(out, value(window.along())),
                    layout.firstColumn(out, team)),
                out.apply(
                    Op.ADD,
                    Window.coordinate(out, value(window.line())),
                    layout.firstRow(out, team)),
                Window.depth(out, value(window.offset()))));
    TeamProducts.addConstants(
        operands,
        site.operation().constantOperand(2),
        layout.slabs(),
        layout.partColumns(),
        plan.copies().maps().get(map).boxBytes(),
        residency.scratchBuffers());
    out.at(site.operation().line(), false);
    out.access(
        Op.BULK_STORE,
        Access.plain(Objects.requireNonNull(site.only(Buffer.Space.LOCAL)), Element.F32),
        operands.toArray(Value[]::new));
    out.jump(end);
  }

  private Value elements(TileDeclaration tile) {
    Ring ring = rings.get(tile);
    if (ring != null) return ring.elements();
    Operand operand = plan.operands.get(tile);
    Value stage = stages.offset(tile, operand == null ? tile.paddedBytes() : operand.stageBytes());
    return out.apply(Op.ADD, stage, Constant.of(plan.residency().offset(tile)));
  }

  private void barrier() {
    out.emit(
        Op.CONSUMER_BARRIER,
        Type.VOID,
        Constant.of(plan.kernel.form().blockSize()),
        Constant.of(touchesOperands ? 1 : 0));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (old.op() == Op.TILE_OFFSET)
      return out.convert(
          Type.I64, elements(Objects.requireNonNull(TileDeclaration.of(old.operand(0)))));
    if (old.op() == Op.BARRIER) barrier();
    if (old.op() == Op.TILE_STAGE) stages.choose(old, operands[1]);
    writesShared |=
        old.accessesMemory()
            && old.op() != Op.LOAD
            && old.access().buffer().space() == Buffer.Space.SHARED;
    return super.instruction(old, operands);
  }
}
