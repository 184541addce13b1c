package dev.weft.fuzz;

import dev.weft.Device;

/** What a generated class implements. Both methods call the same generated method. */
public interface Program {
  /** Runs one index as plain Java. The captured scalars are read from {@code host}. */
  void call(Port host, int index);

  /** Runs all indices as a kernel over {@code io}. */
  void launch(Device device, Port host, Port io);
}
