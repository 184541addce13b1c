package dev.weft.fem;

import static dev.weft.fem.Meshes.assertRefused;
import static dev.weft.fem.Meshes.dense;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.sparse.BlockCsrMatrix;
import dev.weft.testing.OnEveryDevice;
import java.util.Random;
import java.util.function.IntPredicate;

class DirichletTest {
  @OnEveryDevice
  void onlyTheChosenComponentsOfTheChosenNodesAreFixed(Device device) {
    CellMesh mesh = CellMesh.grid(device, CellShape.TRIANGLE, 2, 2);
    FunctionSpace<VectorValue> space = FunctionSpace.vector(mesh, 1);
    Domain bottom = mesh.boundary().where(p -> p.y() == 0);
    Dirichlet sliding = Dirichlet.of(space).fix(bottom, 1);
    IntPredicate fixed = unknown -> unknown < 6 && unknown % 2 == 1;

    VectorField given = VectorField.zeros(space);
    given.values().fill(7.0);
    given.interpolate(bottom, p -> given.at(p).value().add(p.normal().scale(p.x())));
    double[] values = given.values().toArray();
    for (int i = 0; i < values.length; i++)
      assertEquals(fixed.test(i) ? 7 - (i - 1) / 4.0 : 7, values[i], 1e-14);

    BlockCsrMatrix<Double> a =
        mesh.cells()
            .matrix(
                space,
                space,
                (_, u, v) -> u.value().dot(v.value()) + u.divergence() * v.value().x());
    BlockCsrMatrix<Double> columnsOnly = a.copy();
    double[][] before = dense(a);
    double[] loads = new Random(1).doubles(space.size()).toArray();
    F64Array b = F64Array.of(device, loads);
    device.record(() -> sliding.apply(a, b, given.values())).replay();
    sliding.clearColumns(columnsOnly);

    double[][] after = dense(a);
    double[][] cleared = dense(columnsOnly);
    for (int i = 0; i < loads.length; i++) {
      for (int j = 0; j < loads.length; j++) {
        if (fixed.test(j)) loads[i] -= before[i][j] * values[j];
        assertEquals(fixed.test(j) ? 0 : before[i][j], cleared[i][j]);
        assertEquals(fixed.test(i) ? (i == j ? 1 : 0) : cleared[i][j], after[i][j]);
      }
      if (fixed.test(i)) loads[i] = values[i];
    }
    assertArrayEquals(loads, b.toArray(), 1e-14);

    sliding.clear(given.values());
    for (int i = 1; i < 6; i += 2) values[i] = 0;
    assertArrayEquals(values, given.values().toArray());
    assertRefused("no component 2", () -> sliding.fix(bottom, 2));
    double[] unchanged = b.toArray();
    assertRefused("overlaps", () -> sliding.apply(a, b, b));
    assertArrayEquals(unchanged, b.toArray());
  }
}
