package dev.weft.internal.backend.sim;

import dev.weft.internal.backend.host.HostBackend;
import dev.weft.internal.backend.host.HostQueue;
import dev.weft.internal.backend.spi.DeviceInfo;
import dev.weft.internal.backend.spi.Features;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.Pipelines;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.passes.GridSchedule;
import dev.weft.internal.process.Settings;
import java.lang.reflect.Executable;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A small GPU whose waves make no progress lane by lane. Its memory is the host's, watched. */
public final class SimBackend extends HostBackend {
  static final int RESIDENT_BLOCKS = 4;

  final WrittenBytes written = new WrittenBytes();
  final Findings findings;
  final long seed = Settings.get("sim_seed").map(SimBackend::parseSeed).orElse(1L);

  private final boolean interleaves;
  private final DeviceInfo info;
  private final NavigableMap<Long, Long> pinnedEnds = new ConcurrentSkipListMap<>();
  private final AtomicInteger queues = new AtomicInteger();

  /** {@code finding} makes the exception that reports a bug. */
  public SimBackend(int waveSize, Function<String, RuntimeException> finding) {
    this(waveSize, finding, false);
  }

  /** If it {@code interleaves}, threads take several items as on a GPU, which can hide a race. */
  public SimBackend(int waveSize, Function<String, RuntimeException> finding, boolean interleaves) {
    this.interleaves = interleaves;
    findings = new Findings(finding);
    Machine machine =
        new Machine(
            waveSize,
            Features.enabled(
                Set.of(
                    Feature.HARDWARE_LANES,
                    Feature.RESUMABLE_KERNELS,
                    Feature.COOPERATIVE_LAUNCH,
                    Feature.PREDICATION)),
            true);
    info =
        new DeviceInfo(
            "sim:wave" + waveSize,
            "lockstep simulator",
            "wave" + waveSize,
            machine,
            DeviceInfo.SMALL_SHARED_BYTES,
            RESIDENT_BLOCKS,
            DeviceInfo.MAX_BLOCK_SIZE,
            false,
            false,
            1);
  }

  private static long parseSeed(String text) {
    if (!text.matches("-?\\d{1,18}"))
      throw new IllegalArgumentException(
          "WEFT_SIM_SEED must be a whole number, not '" + text + "'");
    return Long.parseLong(text);
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public boolean tracksContents() {
    return true;
  }

  @Override
  public long allocate(long bytes, boolean pinned) {
    long address = super.allocate(bytes, pinned);
    if (pinned && address != 0) pinnedEnds.put(address, address + bytes);
    return address;
  }

  @Override
  public void free(long address, long bytes, boolean pinned) {
    pinnedEnds.remove(address);
    written.mark(address, bytes, true);
    super.free(address, bytes, pinned);
  }

  /** Whether a kernel in another stream could end a wait. */
  boolean hasSeveralQueues() {
    return queues.get() > 1;
  }

  @Override
  public WorkQueue newQueue() {
    queues.incrementAndGet();
    return new WatchedQueue();
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    return new Simulated(
        new Script(
            Pipelines.forSimulator(kernel, info.machine(), overlapping, interleaves), overlapping),
        interleaves && GridSchedule.interleaves(kernel));
  }

  private final class Simulated implements HostExecutable {
    private final Script script;
    private final boolean interleaved;

    Simulated(Script script, boolean interleaved) {
      this.interleaved = interleaved;
      this.script = script;
    }

    @Override
    public int residentBlocks() {
      return RESIDENT_BLOCKS;
    }

    @Override
    public boolean polls() {
      return script.polls;
    }

    @Override
    public void run(Launch launch) {
      long blocks = GridSchedule.layOut(script.kernel.form(), launch.words(), interleaved);
      new Simulation(SimBackend.this, script, launch, Math.toIntExact(blocks)).run();
    }
  }

  private final class WatchedQueue extends HostQueue {
    @Override
    public void copy(long to, long from, long bytes) {
      // The host writes pinned memory unseen, so all of that always counts as written.
      Map.Entry<Long, Long> below = pinnedEnds.floorEntry(to);
      if (below == null || to >= below.getValue()) run(false, () -> written.copy(to, from, bytes));
      super.copy(to, from, bytes);
    }

    @Override
    public void zero(long address, long bytes) {
      run(false, () -> written.mark(address, bytes, true));
      super.zero(address, bytes);
    }

    @Override
    public void declare(long address, long bytes, boolean isWritten) {
      run(false, () -> written.mark(address, bytes, isWritten));
    }

    @Override
    public void close() {
      queues.decrementAndGet();
    }
  }
}
