package dev.weft.internal.backend.asm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.weft.internal.foreign.CLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.Optional;

/** Asks the processor what it can run. */
public final class Processor {
  /**
   * Stores what {@code cpuid} gives for the leaf in its first argument at its second: push rbx; mov
   * eax, edi; xor ecx, ecx; cpuid; four stores; pop rbx; ret.
   */
  private static final String CPUID = "5389f831c90fa28906895e04894e0889560c5bc3";

  /** Gives the registers that the system saves: xor ecx, ecx; xgetbv; ret. */
  private static final String XGETBV = "31c90f01d0c3";

  private static final int EBX = 1;
  private static final int ECX = 2;

  /** Leaf 1: FMA, POPCNT, OSXSAVE, AVX and F16C. */
  private static final int BASICS = 1 << 12 | 1 << 23 | 1 << 27 | 1 << 28 | 1 << 29;

  /** Leaf 7: BMI1, AVX2 and BMI2. */
  private static final int AVX2 = 1 << 3 | 1 << 5 | 1 << 8;

  /** Leaf 7: F, DQ, CD, BW and VL. */
  private static final int AVX512 = 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1 << 31;

  private static final int LZCNT = 1 << 5;
  private static final int AVX_STATE = 0x06;
  private static final int AVX512_STATE = 0xE6;

  private static final Optional<Isa> BEST = detect();

  private Processor() {}

  /** The highest level that runs here, if any does. */
  public static Optional<Isa> best() {
    return BEST;
  }

  private static Optional<Isa> detect() {
    if (!"Linux".equals(System.getProperty("os.name"))
        || !"amd64".equals(System.getProperty("os.arch"))) return Optional.empty();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment code = ExecutableMemory.load(HexFormat.of().parseHex(CPUID + XGETBV));
      MemorySegment answer = arena.allocate(JAVA_INT, 4);
      if (ask(code, answer, 0, 0) < 7
          || !has(ask(code, answer, 1, ECX), BASICS)
          || !has(ask(code, answer, 0x8000_0001, ECX), LZCNT)) return Optional.empty();
      int state = (int) CLibrary.call(code.asSlice(CPUID.length() / 2), 0, 0, 0);
      int vectors = ask(code, answer, 7, EBX);
      if (!has(vectors, AVX2) || !has(state, AVX_STATE)) return Optional.empty();
      return Optional.of(has(vectors, AVX512) && has(state, AVX512_STATE) ? Isa.AVX512 : Isa.AVX2);
    } catch (ExecutableMemory.Refused _) {
      return Optional.empty();
    }
  }

  private static int ask(MemorySegment cpuid, MemorySegment answer, int leaf, int register) {
    long _ = CLibrary.call(cpuid, leaf, answer.address(), 0);
    return answer.getAtIndex(JAVA_INT, register);
  }

  private static boolean has(int bits, int wanted) {
    return (bits & wanted) == wanted;
  }
}
