package dev.weft.cli;

import dev.weft.Device;
import java.nio.file.Path;

/** What commands take from outside their arguments. */
final class Environment {
  private static final String DEVICE = "WEFT_DEVICE";

  private Environment() {}

  /** A file of the checkout, whose root the launcher passes. */
  static Path inCheckout(String path) {
    return Path.of(System.getProperty("weft.home", ""), path);
  }

  static Device bestDevice() {
    return BadInputException.ifRefused(DEVICE, Device::best);
  }

  /** Refuses a bad {@code WEFT_DEVICE}, and loads no driver if there is none. */
  static void checkDevice() {
    if (System.getenv(DEVICE) != null) bestDevice();
  }
}
