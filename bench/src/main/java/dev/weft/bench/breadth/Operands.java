package dev.weft.bench.breadth;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.gnn.SparseTensor;
import dev.weft.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

/** A case's inputs on a device, by their names in breadth_cases.py. The caller's scope has them. */
final class Operands {
  final Device device;
  final int axis;
  final int k;
  private final List<Tensor> dense = new ArrayList<>();
  private final List<SparseTensor> sparse = new ArrayList<>();

  Operands(Device device, Case drawn) {
    this.device = device;
    axis = drawn.axis();
    k = drawn.k();
    int salt = 0;
    for (Operand operand : drawn.operands()) {
      try (var _ = Scope.open()) {
        if (operand.isSparse()) sparse.add(operand.sparse(device, ++salt).keep());
        else dense.add(operand.dense(device, ++salt).keep());
      }
    }
  }

  long bytes() {
    return dense.stream().mapToLong(x -> x.size() * x.type().bytes()).sum()
        + sparse.stream().mapToLong(a -> a.entries() * (a.type().bytes() + Integer.BYTES)).sum();
  }

  Tensor x() {
    return dense.get(0);
  }

  Tensor y() {
    return dense.get(1);
  }

  Tensor z() {
    return dense.get(2);
  }

  Tensor w() {
    return dense.get(3);
  }

  SparseTensor a() {
    return sparse.get(0);
  }

  SparseTensor b() {
    return sparse.get(1);
  }
}
