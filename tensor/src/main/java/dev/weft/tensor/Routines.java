package dev.weft.tensor;

import dev.weft.I8Array;
import dev.weft.Routine;
import java.util.List;

/** The routines that saved graphs name. {@link java.util.ServiceLoader} needs each to be public. */
final class Routines {
  static final Routine MATMUL = new Matmul();
  static final Routine FOURIER = new Fourier();

  private Routines() {}

  /** A batch of matrix products. */
  public static final class Matmul implements Routine {
    /** For the service loader. */
    public Matmul() {}

    @Override
    public String name() {
      return "dev.weft.tensor.matmul";
    }

    @Override
    public void run(long[] parameters, List<I8Array> memory) {
      GemmRoutine.run(parameters, memory);
    }
  }

  /** A batch of Fourier transforms. */
  public static final class Fourier implements Routine {
    /** For the service loader. */
    public Fourier() {}

    @Override
    public String name() {
      return "dev.weft.tensor.fft";
    }

    @Override
    public void run(long[] parameters, List<I8Array> memory) {
      Transform transform = Transform.of(parameters, memory);
      I8Array input = memory.getFirst();
      if (VendorLibrary.isOnHost(input.device())) HostFft.run(transform, input, memory.getLast());
      else GpuFft.run(transform, input, memory.getLast());
    }
  }
}
