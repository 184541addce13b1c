package dev.weft.junit;

import dev.weft.Device;
import dev.weft.Scope;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once on each of {@link Device#all()}: the GPUs, {@code cpu}, {@code jvm}, and the
 * simulators, which fail it for a race or for assuming a wave size.
 *
 * {@snippet :
 * @DeviceTest
 * void doubles(Device device) {
 *   F32Array x = F32Array.of(device, new float[] {1, 2});
 *   device.forEach(x.length(), i -> x.set(i, 2 * x.get(i)));
 *   assertArrayEquals(new float[] {2, 4}, x.toArray());
 * }
 * }
 *
 * <p>The test and its {@code BeforeEach} and {@code AfterEach} methods may take the {@link Device}.
 * They run in a {@link Scope}, so their arrays are freed. The test ends with a wait for the device,
 * so a kernel's fault fails the test that launched it.
 *
 * <p>To choose the devices, list their names with commas in JUnit's configuration parameter or the
 * system property {@code weft.test_devices}, or in the variable {@code WEFT_TEST_DEVICES}. A listed
 * device that the machine lacks fails the test.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(DeviceRuns.class)
public @interface DeviceTest {
  /**
   * The devices on which the test is skipped. Each is a name such as {@code sim:wave64}, or a kind:
   * {@code cuda}, {@code hip}, {@code cpu}, {@code jvm} or {@code sim}.
   */
  String[] except() default {};
}
