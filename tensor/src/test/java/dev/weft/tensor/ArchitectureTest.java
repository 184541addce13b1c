package dev.weft.tensor;

import dev.weft.testing.Packages;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void packagesFollowThePlan() {
    Packages.check(
        Tensor.class,
        """
        options [Reduction Padding OutputSize Interpolation MatrixNorm ConvolutionOptions]:
        elements:
        layout:
        kernels: options elements layout
        kernels.attention: layout
        kernels.batched: elements layout
        kernels.columns: elements kernels kernels.batched
        kernels.fft: kernels
        kernels.signal: options elements kernels
        kernels.products: elements layout kernels
        kernels.reductions: elements kernels
        vendor: elements layout kernels kernels.columns
        schedule: elements layout kernels kernels.products kernels.reductions
        graph: elements layout kernels kernels.products schedule
        ops: options elements layout kernels schedule graph
        reductions: options elements layout kernels graph ops
        sorting: elements layout kernels ops reductions
        linalg: options elements layout kernels kernels.batched kernels.columns kernels.products vendor schedule graph ops reductions
        statistics: elements layout schedule ops reductions sorting linalg
        nn: elements layout kernels kernels.attention kernels.products graph ops reductions linalg
        signal: options elements layout kernels kernels.fft kernels.signal kernels.products vendor schedule graph ops sorting linalg
        files: elements layout ops
        api: options elements kernels.signal graph ops reductions sorting linalg statistics nn signal files
        """);
  }
}
