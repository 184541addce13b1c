import dev.weft.*;
import dev.weft.sparse.*;

/** Weft's side of compare_multigrid.py. It takes a folder and a block size, and prints iterations. */
void main(String[] args) throws IOException {
  Device device = Device.best();
  Path folder = Path.of(args[0]);
  int block = Integer.parseInt(args[1]);
  try (var _ = Scope.open()) {
    var plain = BlockCsrMatrix.of(CsrMatrix.of(device, DType.F64, MatrixMarket.read(folder.resolve("a.mtx"))));
    int n = plain.rows();
    var a = BlockCsrMatrix.zeros(device, DType.F64, BlockShape.square(n / block, block), plain.capacity() / block);
    BlockAlgebra.assign(plain, a, Sparsity.REBUILD);
    F64Array b = F64Array.of(device, MatrixMarket.readVector(folder.resolve("b.mtx")));
    F64Array vectors = F64Array.of(device, MatrixMarket.readVector(folder.resolve("vectors.mtx")));
    var multigrid = MultigridOptions.defaults().withNearNullSpace(vectors.reshape(vectors.length() / n, n));
    var options = SolveOptions.defaults().withPreconditioner(Preconditioner.multigrid(multigrid));
    SolveResult result = Solver.of(KrylovMethod.CG, a, options).solve(b, F64Array.zeros(device, n));
    if (result.status() != SolveStatus.CONVERGED) throw new IllegalStateException(result.toString());
    IO.println(result.iterations());
  }
}
