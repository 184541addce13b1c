package dev.weft.fuzz;

import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.I16Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.I8Array;

/** The kernel's side: inputs and results in device arrays. */
record DevicePort(
    I8Array bytes,
    I16Array shorts,
    I32Array ints,
    I64Array longs,
    F32Array floats,
    F64Array doubles,
    I64Array results)
    implements Port {
  static DevicePort withInputsOf(HostPort host, Device device) {
    return new DevicePort(
        I8Array.of(device, host.bytes),
        I16Array.of(device, host.shorts),
        I32Array.of(device, host.ints),
        I64Array.of(device, host.longs),
        F32Array.of(device, host.floats),
        F64Array.of(device, host.doubles),
        I64Array.zeros(device, host.results.length));
  }

  @Override
  public byte byteAt(int index) {
    return bytes.get(index);
  }

  @Override
  public short shortAt(int index) {
    return shorts.get(index);
  }

  @Override
  public int intAt(int index) {
    return ints.get(index);
  }

  @Override
  public long longAt(int index) {
    return longs.get(index);
  }

  @Override
  public float floatAt(int index) {
    return floats.get(index);
  }

  @Override
  public double doubleAt(int index) {
    return doubles.get(index);
  }

  @Override
  public long result(int place) {
    return results.get(place);
  }

  @Override
  public void setResult(int place, long value) {
    results.set(place, value);
  }
}
