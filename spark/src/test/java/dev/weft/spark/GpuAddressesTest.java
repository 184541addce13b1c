package dev.weft.spark;

import static dev.weft.spark.TestSpark.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.Map;
import org.junit.jupiter.api.Test;

class GpuAddressesTest {
  private static final String CUDA = "CUDA_VISIBLE_DEVICES";
  private static final String HIP = "HIP_VISIBLE_DEVICES";
  private static final String ROCR = "ROCR_VISIBLE_DEVICES";

  @Test
  void anIndexGoesToTheDriverThatHasGpus() {
    assertEquals("cuda:3", onNvidia("3", Map.of()));
    assertEquals("hip:3", onAmd(" 3\r", Map.of()));
  }

  @Test
  void aGpuIsNumberedAmongTheVisibleOnes() {
    assertEquals("cuda:1", onNvidia("0", Map.of(CUDA, "5, 0", HIP, "0")));
    assertEquals("cuda:1", onNvidia("GPU-b", Map.of(CUDA, "GPU-a,GPU-b")));
    assertEquals("cuda:0", onNvidia("MIG-c", Map.of(CUDA, "MIG-c")));
    assertEquals("hip:1", onAmd("4", Map.of(CUDA, "2,4")));
    assertEquals("hip:0", onAmd("4", Map.of(CUDA, "2,4", HIP, "4")));
    assertEquals("hip:1", onAmd("GPU-c", Map.of(ROCR, "4,5,GPU-c", HIP, "0,2")));
  }

  @Test
  void aNameLoadsNoDriver() {
    assertEquals("hip:2", GpuAddresses.deviceName("hip:2", () -> fail(), Map.of(HIP, "0")));
  }

  @Test
  void noOtherGpuStandsInForOneThatCannotBeSeen() {
    assertFails(CUDA + " is '2,3'", () -> onNvidia("0", Map.of(CUDA, "2,3")));
    assertFails(HIP + " is '0'", () -> onAmd("5", Map.of(ROCR, "4,5", HIP, "0")));
    assertFails("must be listed in " + CUDA, () -> onNvidia("GPU-a", Map.of()));
    Map<String, String> none = Map.of("cuda", "no libcuda", "hip", "no ROCm");
    assertFails("no libcuda", () -> GpuAddresses.deviceName("0", () -> none, Map.of()));
  }

  private static String onNvidia(String address, Map<String, String> environment) {
    return GpuAddresses.deviceName(address, () -> Map.of("hip", "no ROCm"), environment);
  }

  private static String onAmd(String address, Map<String, String> environment) {
    return GpuAddresses.deviceName(address, () -> Map.of("cuda", "no libcuda"), environment);
  }
}
