package dev.weft.spark;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns the address of a GPU into a device's name. Discovery scripts name a GPU as the machine
 * does, while a driver numbers only those that the environment lets the process see.
 */
final class GpuAddresses {
  private static final Pattern INDEX = Pattern.compile("\\d+");
  private static final Pattern UUID = Pattern.compile("(GPU|MIG)-.+");

  /**
   * Each filter picks from what the one before it left, by the first of its variables that is set.
   */
  private record Driver(String name, List<List<String>> filters) {}

  private static final List<Driver> DRIVERS =
      List.of(
          new Driver("cuda", List.of(List.of("CUDA_VISIBLE_DEVICES"))),
          new Driver(
              "hip",
              List.of(
                  List.of("ROCR_VISIBLE_DEVICES"),
                  List.of("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"))));

  private GpuAddresses() {}

  /**
   * An address that is neither an index nor a UUID is taken to be a name already.
   *
   * @param absent gives the drivers that have no GPU, with the reasons
   * @throws IllegalArgumentException if this process cannot see the GPU
   */
  static String deviceName(
      String address, Supplier<Map<String, String>> absent, Map<String, String> environment) {
    String id = address.strip();
    if (!INDEX.matcher(id).matches() && !UUID.matcher(id).matches()) return id;
    Driver driver = withGpus(absent.get());
    for (List<String> variables : driver.filters) id = amongVisible(id, variables, environment);
    if (!INDEX.matcher(id).matches())
      throw new IllegalArgumentException(
          "A UUID must be listed in %s. Set that, or have the discovery script give indices"
              .formatted(driver.filters.getFirst().getFirst()));
    return driver.name + ":" + id;
  }

  private static Driver withGpus(Map<String, String> absent) {
    for (Driver driver : DRIVERS) {
      if (!absent.containsKey(driver.name)) return driver;
    }
    throw new IllegalArgumentException("This executor has no GPU: " + absent);
  }

  private static String amongVisible(
      String id, List<String> variables, Map<String, String> environment) {
    for (String variable : variables) {
      String visible = environment.get(variable);
      if (visible == null) continue;
      int place = Stream.of(visible.split(",", -1)).map(String::strip).toList().indexOf(id);
      if (place < 0)
        throw new IllegalArgumentException(
            "%s is '%s', which leaves it out. Unset that, or have the discovery script give those entries"
                .formatted(variable, visible));
      return Integer.toString(place);
    }
    return id;
  }
}
