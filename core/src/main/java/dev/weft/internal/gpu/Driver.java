package dev.weft.internal.gpu;

import dev.weft.internal.lang.Accesses;
import dev.weft.internal.runtime.Backend;
import java.util.List;
import java.util.stream.LongStream;

/** A vendor's driver, loaded and initialised. */
public final class Driver {
  final Vendor vendor;
  private final NativeLibrary library;

  private Driver(Vendor vendor, NativeLibrary library) {
    this.vendor = vendor;
    this.library = library;
  }

  /**
   * Loads a driver, and runs {@code meanwhile} before the slow part.
   *
   * @throws IllegalStateException with the reason, if there is none or it cannot start
   */
  public static Driver load(Vendor vendor, Runnable meanwhile) {
    Driver driver =
        new Driver(
            vendor,
            NativeLibrary.load(List.of(), vendor.driverFiles())
                .orElseThrow(() -> new IllegalStateException(vendor.missingDriver())));
    meanwhile.run();
    driver.call(Call.INIT, 0);
    return driver;
  }

  public int deviceCount() {
    return (int) get(Call.DEVICE_COUNT);
  }

  public Backend open(int ordinal) {
    return new GpuBackend(new Context(this, ordinal));
  }

  int constant(DriverConstant constant) {
    return vendor.definition(constant).value();
  }

  int status(Call call, long... arguments) {
    return library.call(vendor.symbol(call), arguments);
  }

  void call(Call call, long... arguments) {
    check(call, status(call, arguments));
  }

  /** Calls a function that writes its result through its first parameter. */
  long get(Call call, long... arguments) {
    return NativeLibrary.result(
        result ->
            call(
                call,
                LongStream.concat(LongStream.of(result), LongStream.of(arguments)).toArray()));
  }

  void check(Call call, int status) {
    if (status == 0) return;
    long name = NativeLibrary.result(result -> status(Call.ERROR_NAME, status, result));
    throw new IllegalStateException(
        vendor.symbol(call)
            + " failed with "
            + (name == 0 ? "error " + status : Accesses.EVERYTHING.getString(name)));
  }
}
