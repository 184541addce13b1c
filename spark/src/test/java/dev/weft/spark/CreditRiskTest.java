package dev.weft.spark;

import static dev.weft.spark.TestSpark.awaitFreedBroadcasts;
import static dev.weft.spark.TestSpark.cluster;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.spark.example.CreditRisk;
import org.junit.jupiter.api.Test;

class CreditRiskTest {
  @Test
  void theAnswerDoesNotDependOnThePartitioning() {
    long[] whole = CreditRisk.simulate(cluster(), 10_001, 1);
    for (int partitions : new int[] {2, 13})
      assertArrayEquals(whole, CreditRisk.simulate(cluster(), 10_001, partitions));
    awaitFreedBroadcasts();

    assertTrue(CreditRisk.report(whole).startsWith("10001 scenarios"));
    whole[0] += 1000;
    assertThrows(AssertionError.class, () -> CreditRisk.report(whole));
  }
}
