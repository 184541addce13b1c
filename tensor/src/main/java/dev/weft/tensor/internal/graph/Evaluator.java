package dev.weft.tensor.internal.graph;

import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.products.Factor;
import dev.weft.tensor.internal.kernels.products.Output;
import dev.weft.tensor.internal.kernels.products.Output.Epilogue;
import dev.weft.tensor.internal.schedule.Fusion;
import dev.weft.tensor.internal.schedule.LinePlan;
import dev.weft.tensor.internal.schedule.Operation;
import dev.weft.tensor.internal.schedule.Scheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Gives lazy nodes memory, and has the scheduler fill it. */
final class Evaluator {
  private Evaluator() {}

  /** Evaluates lazy nodes of one device, with one kernel for those of a size if they fit it. */
  static void evaluateAll(List<Node> nodes) {
    Map<Long, List<Node>> groups = new LinkedHashMap<>();
    for (Node node : nodes) {
      List<Node> group = groups.computeIfAbsent(node.size, _ -> new ArrayList<>());
      group.add(node);
      if (group.size() > 1 && !Scheduler.fitsOneKernel(Node.fuse(group))) {
        List<Node> full = group.subList(0, group.size() - 1);
        evaluate(full);
        full.clear();
      }
    }
    groups.values().forEach(Evaluator::evaluate);
  }

  /** Evaluates lazy nodes of one device and size in one kernel, which is no concern of a tape. */
  static void evaluate(List<Node> nodes) {
    Derivatives.untaped(nodes.getFirst().device, () -> launch(nodes));
  }

  private static void launch(List<Node> wanted) {
    try (Lease lease = Lease.open(wanted.getFirst().device);
        var _ = Scope.open()) {
      Runnable work;
      synchronized (wanted.getFirst().lock) {
        List<Node> lazy = new ArrayList<>(wanted);
        lazy.removeIf(node -> !node.isLazy());
        work = plan(lease, lazy);
      }
      work.run();
    }
  }

  /** Reads the graph under its lock, and gives what to do without it. */
  private static Runnable plan(Lease lease, List<Node> nodes) {
    if (nodes.isEmpty()) return () -> {};
    Fusion<Node> fusion = new Fusion<>(nodes);
    if (!fusion.unfusedReductions().isEmpty()) return planLines(lease, nodes, fusion);
    lease.pin(fusion);
    if (fusion.isComplete()) return () -> store(nodes, outputs -> Scheduler.store(fusion, outputs));
    Node product = fusion.products().getFirst();
    Node last = nodes.getFirst();
    boolean alone = nodes.equals(List.of(product));
    // Of a mere reshape, the product can go straight to the result's memory.
    boolean reshaped = !alone && Scheduler.isReshape(fusion, last);
    if (reshaped
        ? Dependents.isNeededBeyond(product, nodes)
        : !alone && !Scheduler.isEpilogue(fusion, last)) return after(product::evaluate, nodes);
    Node plain = reshaped ? last : product;
    Operation.Product operation = (Operation.Product) Objects.requireNonNull(product.operation());
    Factor left = lease.factor(product.operand(0));
    Factor right = lease.factor(product.operand(1));
    boolean stored = reshaped || !product.staysLazy(alone ? null : fusion);
    return () -> {
      Epilogue epilogue =
          alone || reshaped ? null : new Epilogue(fusion.program(), memoryFor(last));
      DeviceArray<Object> products = stored ? memoryFor(product) : null;
      operation
          .multiplication()
          .compute(left, right, new Output(product.type, products, epilogue, null));
      if (products != null) plain.store(products);
      if (epilogue != null) last.store(epilogue.results());
    };
  }

  private static Runnable planLines(Lease lease, List<Node> nodes, Fusion<Node> plain) {
    LinePlan<Node> plan = LinePlan.of(nodes.getFirst().device, nodes, plain.unfusedReductions());
    if (plan == null) return after(() -> evaluateInputs(plain), nodes);
    Fusion<Node> fusion = plan.fusion();
    if (!fusion.isComplete()) return after(() -> evaluateInputs(fusion), nodes);
    List<Node> reductions = fusion.fusedReductions();
    if (plan.isTooHeavy() && !(nodes.size() == 1 && nodes.equals(reductions)))
      return after(reductions.getFirst()::evaluate, nodes);
    for (Node node : fusion.computedFromMemory()) {
      if (Dependents.isReducedAgain(node, nodes)) return after(node::evaluate, nodes);
    }
    lease.pin(fusion);
    List<Node> stored = new ArrayList<>(nodes);
    for (Node reduction : reductions) {
      if (!Dependents.isWorthStoring(reduction, nodes)) continue;
      fusion.alsoStore(reduction);
      stored.add(reduction);
    }
    return () -> store(stored, plan::store);
  }

  /** Evaluates some of what a program reads and cannot compute. */
  static void evaluateInputs(Fusion<Node> fusion) {
    if (fusion.unfusedReductions().isEmpty()) fusion.products().forEach(Node::evaluate);
    else evaluateAll(fusion.wantedFirst());
  }

  private static Runnable after(Runnable first, List<Node> nodes) {
    return () -> {
      first.run();
      launch(nodes);
    };
  }

  private static void store(List<Node> nodes, Consumer<DeviceArray<?>[]> launch) {
    DeviceArray<?>[] outputs = new DeviceArray<?>[nodes.size()];
    Arrays.setAll(outputs, i -> memoryFor(nodes.get(i)));
    launch.accept(outputs);
    for (int i = 0; i < outputs.length; i++) nodes.get(i).store(outputs[i]);
  }

  private static DeviceArray<Object> memoryFor(Node node) {
    return DeviceArray.uninitialized(node.device, node.type.boxes(), node.size);
  }
}
