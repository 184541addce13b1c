package dev.weft.internal.backend.asm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.internal.foreign.CLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Pages of machine code on Linux. They are never writable and executable at once. */
public final class ExecutableMemory {
  private static final int READ_WRITE = 3;
  private static final int READ_EXECUTE = 5;
  private static final int PRIVATE_ANONYMOUS = 0x22;
  private static final MemorySegment MAP = CLibrary.function("mmap");
  private static final MemorySegment PROTECT = CLibrary.function("mprotect");
  private static final MemorySegment UNMAP = CLibrary.function("munmap");

  /** The system gave no such pages. */
  public static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Refused() {
      super("The system refuses memory for machine code");
    }
  }

  private ExecutableMemory() {}

  /** The pages are given back once the segment is unreachable. */
  public static MemorySegment load(byte[] code) {
    long size = code.length;
    long address = CLibrary.call(MAP, 0, size, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    if (address == -1) throw new Refused();
    MemorySegment pages =
        MemorySegment.ofAddress(address)
            .reinterpret(size, Arena.ofAuto(), _ -> CLibrary.call(UNMAP, address, size, 0));
    MemorySegment.copy(code, 0, pages, JAVA_BYTE, 0, code.length);
    if ((int) CLibrary.call(PROTECT, address, size, READ_EXECUTE) != 0) throw new Refused();
    return pages;
  }
}
