package dev.weft.cli.console;

import dev.weft.Device;
import dev.weft.internal.process.Settings;
import java.io.InputStream;
import java.nio.file.Path;

/** What commands take from outside their arguments. */
public final class Environment {
  private static final String DEVICE = "WEFT_DEVICE";

  private Environment() {}

  /** A file of the checkout, whose root the launcher passes. */
  public static Path inCheckout(String path) {
    return Path.of(System.getProperty("weft.home", ""), path);
  }

  public static Device bestDevice() {
    return BadInputException.ifRefused(DEVICE, Device::best);
  }

  /** Standard input, or nothing if it is a terminal, which only the launcher can tell. */
  public static InputStream redirectedInput() {
    return Boolean.getBoolean("weft.redirected") ? System.in : InputStream.nullInputStream();
  }

  /** Refuses a bad {@code WEFT_DISABLE} or {@code WEFT_SIM_SEED}. A simulator reads both. */
  public static void checkSettings() {
    if (Settings.get("disable").isPresent() || Settings.get("sim_seed").isPresent())
      BadInputException.ifRefused("", () -> Device.of("sim:wave32"));
    if (Settings.get("simd").isPresent() || Settings.get("cpu_code").isPresent())
      BadInputException.ifRefused("", () -> Device.of("cpu"));
  }

  /** Refuses a bad {@code WEFT_DEVICE}, and loads no driver if there is none. */
  public static void checkDevice() {
    if (Settings.get("device").isPresent()) bestDevice();
  }
}
