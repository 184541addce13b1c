package dev.weft.sparse.internal.direct.supernodal;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Owner;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.testing.OnFastDevices;
import java.util.Arrays;
import java.util.stream.IntStream;

class SupernodalPivotsTest {
  /** A star whose centre goes first fills in wholly, with 5e11 entries. */
  @OnFastDevices
  void refusesAFactorThatCannotFitWithItsBytes(Device device) {
    int n = 1_000_000;
    HostPattern star =
        new HostPattern(
            n,
            IntStream.rangeClosed(0, n).map(i -> i == 0 ? 0 : n + i - 2).toArray(),
            IntStream.range(1, 2 * n - 1).map(i -> i < n ? i : 0).toArray());
    Supernodes shape =
        new Supernodes(star, new SymmetricOrder(IntStream.range(0, n).toArray(), new boolean[n]));
    try (Owner owner = Owner.open(device)) {
      SystemPattern structure = new SystemPattern(star, owner);
      Balance unsymmetric = new Balance(new double[n], new double[n], shape.columns);
      for (Balance balance : Arrays.asList(null, unsymmetric)) {
        String message =
            assertThrows(
                    IllegalArgumentException.class,
                    () ->
                        new SupernodalPivots(structure, star, shape, balance, DType.F64, 0, owner))
                .getMessage();
        String terabytes = balance == null ? "4" : "8";
        assertTrue(
            message.matches("The factor needs " + terabytes + ",00\\d(,\\d{3}){3} bytes, but .*"),
            message);
      }
    }
  }
}
