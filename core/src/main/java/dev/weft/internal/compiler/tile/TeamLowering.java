package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.DeadCode;

/** Puts a planned kernel together from its roles. */
final class TeamLowering {
  private final Builder out = new Builder();
  private final TeamPlan plan;
  private final Residency residency;
  private final int consumers;

  private TeamLowering(TeamPlan plan) {
    this.plan = plan;
    residency = plan.residency();
    consumers = plan.kernel.form().blockSize();
  }

  static Kernel of(TeamPlan plan) {
    TeamLowering lowering = new TeamLowering(plan);
    Kernel kernel = plan.kernel;
    Residency residency = plan.residency();
    return DeadCode.remove(
        new Kernel(
            kernel.name(),
            new Form(
                Form.Domain.COOPERATIVE,
                lowering.consumers + residency.producers(),
                residency.blocks(),
                false),
            kernel.indices(),
            residency.sharedBytes(),
            kernel.messages(),
            lowering.out.region(lowering::body),
            kernel.guarded()));
  }

  private void body() {
    Value team = out.emit(Op.TEAM_INDEX, Type.I32);
    Value paired = plan.order().isPaired(out, out.convert(Type.I32, Role.COUNT));
    boolean clustered = plan.order().pair() != null;
    if (plan.isPipelined()) {
      Producer producer = new Producer(out, plan, paired);
      onThread(
          0,
          () ->
              producer
                  .rings
                  .values()
                  .forEach(ring -> ring.createSignals(consumers / TeamLayout.WAVE_SIZE)));
      if (clustered) out.emit(Op.CLUSTER_BARRIER, Type.VOID, Constant.of(1));
      else
        out.emit(
            Op.CONSUMER_BARRIER,
            Type.VOID,
            Constant.of(consumers + residency.producers()),
            Constant.of(1));
      out.exitIf(
          out.apply(Op.EQ, team, Constant.of(consumers / TeamLayout.THREADS)),
          () -> {
            setRegisters(Residency.PRODUCER_REGISTERS, false);
            onThread(consumers, producer::run);
            out.add(new Node.Return());
          });
      setRegisters(residency.consumerRegisters(), true);
    }
    new Consumers(out, plan, team, paired).run();
    // The other block may still be freeing stages of this one.
    if (clustered) out.emit(Op.CLUSTER_BARRIER, Type.VOID, Constant.of(0));
    if (plan.hasBulkStores()) out.emit(Op.BULK_DRAIN, Type.VOID);
    out.add(new Node.Return());
  }

  private void setRegisters(int count, boolean more) {
    if (residency.consumerRegisters() > 0)
      out.emit(Op.TEAM_REGISTERS, Type.VOID, Constant.of(count), Constant.of(more ? 1 : 0));
  }

  private void onThread(int thread, Runnable work) {
    out.block(
        end -> {
          out.exitIf(
              out.apply(Op.NE, out.emit(Op.THREAD_INDEX, Type.I32), Constant.of(thread)),
              () -> out.jump(end));
          work.run();
        });
  }
}
