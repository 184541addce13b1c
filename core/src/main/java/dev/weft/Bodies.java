package dev.weft;

import dev.weft.internal.lang.Body;
import dev.weft.internal.lang.Transparent;

/** Each kind of kernel as the runtime calls it. */
@Transparent
final class Bodies {
  /** What a grid of 2^30 blocks holds. */
  static final long MAX_ITEMS = 1L << 38;

  private Bodies() {}

  record Line(IndexKernel kernel) implements Body {
    @Override
    public void run(long i, long j, long k) {
      kernel.run((int) i);
    }
  }

  record LongLine(LongIndexKernel kernel) implements Body {
    @Override
    public void run(long i, long j, long k) {
      kernel.run(i);
    }
  }

  record Plane(IndexKernel2 kernel) implements Body {
    @Override
    public void run(long i, long j, long k) {
      kernel.run((int) i, (int) j);
    }
  }

  record Volume(IndexKernel3 kernel) implements Body {
    @Override
    public void run(long i, long j, long k) {
      kernel.run((int) i, (int) j, (int) k);
    }
  }

  record Blocks(BlockKernel kernel) implements Body {
    @Override
    public void run(long i, long j, long k) {
      kernel.run(new KernelThread());
    }
  }
}
