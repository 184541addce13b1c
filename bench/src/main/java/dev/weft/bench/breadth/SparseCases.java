package dev.weft.bench.breadth;

import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.U8;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.bench.breadth.Operand.Form;
import dev.weft.bench.breadth.Sample.Match;
import dev.weft.bench.breadth.Table.Inputs;
import dev.weft.gnn.Aggregation;
import dev.weft.gnn.SparseTensor;
import dev.weft.gnn.SparseTensors;
import dev.weft.gnn.Structure;
import dev.weft.gnn.Subgraph;
import dev.weft.sparse.BlockAlgebra;
import dev.weft.sparse.BlockCsrMatrix;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.Solver;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.SparseLu;
import dev.weft.tensor.Index;
import dev.weft.tensor.Tensor;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;

/** The cases of the gnn and sparse modules. A sparse result is checked by its values. */
final class SparseCases {

  private SparseCases() {}

  static void addTo(Table t) {
    tensors(t);
    matrices(t);
  }

  private static void tensors(Table t) {
    Inputs graph = d -> List.of(d.graph(8));
    Inputs two = d -> Collections.nCopies(2, d.graph(16));
    Inputs features = d -> withRows(d, d.graph(16), d.extent(4, 128));
    Inputs triplets =
        d ->
            List.of(
                d.wide(d.n / 8).between(1, 2),
                d.integers(d.n / 64, d.n / 8).as(I32),
                d.integers(d.n / 64, d.n / 8).as(I32));
    Inputs nodes =
        d -> {
          Operand edges = d.graph(8);
          return List.of(edges, d.integers(0, edges.shape().getFirst() / 4).rising(4, 4));
        };
    t.add("sparse-vector", d -> withRows(d, d.graph(4), 0), in -> in.a().matmul(in.x()));
    t.add("sparse-dense", 2, features, in -> in.a().matmul(in.x()));
    t.add("sparse-max", features, in -> in.a().matmul(in.x(), Aggregation.MAX));
    t.gradient("sparse-dense", features, in -> in.a().matmul(in.x()).pow(2));
    t.add("sddmm", features, in -> in.a().sddmm(in.x(), in.x()).values());
    t.add("sparse-softmax", graph, in -> in.a().softmax().values());
    t.add("sparse-sum", graph, in -> in.a().reduce(Aggregation.SUM, in.axis));
    t.add("sparse-add", two, in -> in.a().add(in.b()).values());
    t.add(
        "sparse-product",
        d -> List.of(d.graph(128)),
        Match.MOMENTS,
        in -> in.a().matmul(in.a()).values());
    t.add("sparse-concatenate", two, in -> SparseTensors.concatenate(0, in.a(), in.b()).values());
    t.add("sparse-diagonal", graph, in -> Structure.diagonal(in.a(), 0));
    t.add("sparse-rows", nodes, in -> Structure.selectRows(in.a(), Index.of(in.x())).values());
    t.add("subgraph", nodes, in -> Subgraph.induced(in.a(), in.x()).adjacency().values());
    t.add(
        "coalesce",
        triplets,
        in -> {
          int rows = (int) in.x().size() / 8;
          return Structure.coalesce(SparseTensors.ofCoo(rows, rows, in.y(), in.z(), in.x()))
              .values();
        });
    t.add(
        "to-sparse",
        d -> List.of(d.image(2).as(U8).between(0, 1.125)),
        in -> SparseTensors.ofDense(in.x().cast(F32)).values());
    t.add(
        "to-dense",
        d -> List.of(d.wide(d.side(d.n), d.n / 16).as(Form.GRAPH)),
        in -> in.a().toDense());
  }

  private static void matrices(Table t) {
    Inputs doubles = d -> List.of(d.graph(16).as(F64));
    t.prepared(
        "csr-vector",
        d -> grid(d, 16),
        in -> {
          CsrMatrix<Double> a = csr(in.a());
          return () -> into(in, a::multiply);
        });
    t.prepared(
        "block-transpose",
        doubles,
        in -> {
          BlockCsrMatrix<Double> a = blocks(in.a());
          return () -> Tensor.of(BlockAlgebra.transposed(a).values());
        });
    t.prepared(
        "cg",
        d -> grid(d, 1024),
        in -> {
          Solver<Double> solver =
              Solver.of(
                  KrylovMethod.CG,
                  csr(in.a()),
                  SolveOptions.defaults().withPreconditioner(Preconditioner.none()));
          return () -> into(in, solver::solve);
        });
    t.prepared(
        "sparse-lu",
        d -> grid(d, 4096),
        in -> {
          CsrMatrix<Double> a = csr(in.a());
          return () -> into(in, SparseLu.factor(a, LuOptions.defaults())::solve);
        });
  }

  /** A matrix, and a row of this width for each of its own. A width of 0 gives a vector. */
  private static List<Operand> withRows(Draw d, Operand matrix, long width) {
    long rows = matrix.shape().getFirst();
    return List.of(matrix, width == 0 ? d.wide(rows) : d.wide(rows, width));
  }

  private static List<Operand> grid(Draw d, long cost) {
    long side = d.side(d.n / cost);
    return List.of(Operand.of(F64, side, side).as(Form.POISSON), Operand.of(F64, side * side));
  }

  private static CsrMatrix<Double> csr(SparseTensor a) {
    return a.toCsrMatrix(DType.F64);
  }

  private static BlockCsrMatrix<Double> blocks(SparseTensor a) {
    return BlockCsrMatrix.of(csr(a));
  }

  /** What a function of x writes to a vector of zeros. */
  private static Tensor into(Operands in, BiConsumer<DeviceArray<Double>, F64Array> function) {
    F64Array result = F64Array.zeros(in.device, in.x().size());
    function.accept(in.x().array(DType.F64), result);
    return Tensor.of(result);
  }
}
