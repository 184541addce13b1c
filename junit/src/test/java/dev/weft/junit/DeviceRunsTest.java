package dev.weft.junit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.weft.Device;
import dev.weft.I32Array;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

class DeviceRunsTest {
  private static final List<I32Array> MADE = new ArrayList<>();

  /** What a user writes. Some of it must fail, so only {@link #run} starts it. */
  static class Samples {
    private I32Array x;

    @BeforeEach
    void allocate(Device device) {
      x = I32Array.zeros(device, 2);
      MADE.add(x);
    }

    @AfterEach
    void theArrayOutlivesTheTest() {
      x.fill(0);
    }

    @DeviceTest
    void counts(Device device) {
      I32Array out = x;
      assertSame(device, out.device());
      device.forEach(2, i -> out.set(i, i + 1));
      assertArrayEquals(new int[] {1, 2}, out.toArray());
    }

    @DeviceTest(except = {"jvm", "sim:wave32"})
    void races(Device device) {
      I32Array out = x;
      device.forEach(2, i -> out.set(0, i));
    }

    @DeviceTest(except = "sim")
    @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void overruns(Device device) {
      I32Array out = I32Array.zeros(device, 2);
      MADE.add(out);
      device.forEach(3, i -> out.set(i, i));
    }

    @DeviceTest(except = "simulator")
    void misspells(Device device) {
      assertSame(device, x.device());
    }
  }

  private static List<String> run(String method, String devices) {
    List<String> outcomes = new ArrayList<>();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectMethod(Samples.class, method, Device.class))
                .configurationParameter("weft.test_devices", devices)
                .build(),
            new TestExecutionListener() {
              @Override
              public void executionSkipped(TestIdentifier test, String reason) {
                outcomes.add(test.getDisplayName() + " skipped");
              }

              @Override
              public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                String outcome =
                    result.getThrowable().map(e -> e.getClass().getSimpleName()).orElse("passed");
                if (test.isTest()) outcomes.add(test.getDisplayName() + " " + outcome);
                else if (result.getThrowable().isPresent()) outcomes.add(outcome);
              }
            });
    return outcomes;
  }

  @Test
  void runsOnEveryDeviceAndSimulator() {
    List<String> outcomes = run("counts", "");
    assertEquals(Device.all().stream().map(each -> each.name() + " passed").toList(), outcomes);
    assertEquals(
        List.of("sim:wave32 passed", "sim:wave64 passed"),
        outcomes.stream().filter(line -> line.startsWith("sim")).toList());
  }

  @Test
  void aRaceFailsOnTheSimulatorThoughTheTestNeverWaits() {
    assertEquals(
        List.of(
            "cpu passed", "jvm skipped", "sim:wave32 skipped", "sim:wave64 KernelCheckException"),
        run("races", "cpu, jvm, sim:wave32, sim:wave64"));
  }

  @Test
  void aFaultFailsItsOwnTestAndTheArraysAreFreed() {
    MADE.clear();
    assertEquals(
        List.of("cpu IndexOutOfBoundsException", "sim:wave64 skipped"),
        run("overruns", "cpu,sim:wave64"));
    assertEquals(2, MADE.size());
    for (I32Array array : MADE) assertThrows(IllegalStateException.class, array::toArray);
    assertEquals(List.of("cpu passed"), run("counts", "cpu"));
  }

  @Test
  void unknownNamesFail() {
    assertEquals(List.of("IllegalArgumentException"), run("counts", "cpu,cuda:99"));
    assertEquals(List.of("ExtensionConfigurationException"), run("misspells", "cpu"));
  }
}
