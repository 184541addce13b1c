package dev.weft.internal.backend.x86;

import static dev.weft.internal.lang.Accesses.EVERYTHING;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.internal.backend.asm.Assembler;
import dev.weft.internal.backend.asm.ExecutableMemory;
import dev.weft.internal.backend.asm.Frame;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.ir.Arithmetic;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.lanes.LaneProgram;
import dev.weft.internal.compiler.lanes.WaveSchedule;
import dev.weft.internal.foreign.CLibrary;
import dev.weft.internal.io.AtomicFiles;
import dev.weft.internal.process.Settings;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A kernel as x86-64 code that runs a range of its items, or of its blocks. */
public final class MachineCode implements RangeCode {
  private final int lanes;
  private final int waves;
  private final int sharedBytes;
  private final int frameBytes;
  private final int start;
  private final MemorySegment pages;
  private final FrameFields fields;
  private final Request[] requests;

  public MachineCode(LaneProgram program, Isa isa) {
    Kernel kernel = program.kernel();
    boolean blocks = kernel.form().cooperative();
    lanes = program.lanes();
    waves = blocks ? Math.ceilDiv(kernel.form().blockSize(), lanes) : 1;
    sharedBytes = blocks ? Buffer.align(kernel.sharedBytes()) + WaveSchedule.SHARED_BYTES : 0;
    Context context = new Context(program, isa);
    new ControlFlow(context, program.lane()).region(program.body());
    Assembler.Image image = context.code.assemble();
    frameBytes = image.frameBytes();
    start = image.start();
    fields = context.layout.fields;
    requests = context.mailbox.requests.toArray(new Request[0]);
    pages = ExecutableMemory.load(image.bytes());
    Optional<String> folder = Settings.get("dump");
    if (folder.isPresent()) {
      String name = kernel.name().replaceAll("\\W+", "_");
      String file = "%s-%08x.%d.x86".formatted(name, Arrays.hashCode(image.bytes()), lanes);
      AtomicFiles.writeOrThrow(Path.of(folder.get(), file), image.bytes());
    }
  }

  /** Whether the JVM computes some function for the kernel. Only many lanes repay the way there. */
  public static boolean needsJvm(List<Node> region) {
    for (Node node : region) {
      if (node instanceof Instruction i && i.op().isPure() && !Operands.hasInstructions(i))
        return true;
      if (!(node instanceof Node.If branch && branch.isRare()) && needsJvm(node.body()))
        return true;
    }
    return false;
  }

  @Override
  public int lanes() {
    return lanes;
  }

  @Override
  public Runner start(Launch launch, Arena arena) {
    long bytes = (long) waves * frameBytes + sharedBytes;
    return new Frames(launch, arena.allocate(bytes, Frame.ALIGNMENT).address());
  }

  /** A frame for each vector of a block's threads, in a ring, and then the shared memory. */
  private final class Frames implements Runner {
    private final Launch launch;
    private final long first;

    /** The fault of the lowest item, which scalar code would meet first. */
    private long @Nullable [] fault;

    private int faultMessage;
    private long faultItem;

    Frames(Launch launch, long first) {
      this.launch = launch;
      this.first = first;
      for (int wave = 0; wave < waves; wave++) {
        set(frame(wave) + Frame.NEXT, frame((wave + 1) % waves));
        set(frame(wave) + fields.firstThread, (long) wave * lanes);
        set(frame(wave) + fields.shared, frame(waves));
      }
    }

    @Override
    public void run(long from, long to) {
      if (from == to) return;
      long[] words = launch.words();
      for (int wave = 0; wave < waves; wave++) {
        long frame = frame(wave);
        MemorySegment.copy(
            words, 0, EVERYTHING, JAVA_LONG_UNALIGNED, frame + fields.words, fields.wordCount);
        set(frame + fields.rangeStart, from);
        set(frame + fields.rangeEnd, to);
        set(frame + Frame.RESUME, pages.address() + start);
      }
      for (long frame = first; (frame = CLibrary.call(pages, frame, 0, 0)) != 0; ) serve(frame);
      reportFault();
    }

    private void serve(long frame) {
      Request request = requests[EVERYTHING.get(JAVA_INT_UNALIGNED, frame + Frame.REQUEST)];
      int asking = EVERYTHING.get(JAVA_INT_UNALIGNED, frame + fields.requestLanes);
      if (request instanceof Request.Function function) {
        compute(function, frame, asking);
      } else if (request instanceof Request.Fault found) {
        note(found, frame, Integer.numberOfTrailingZeros(asking));
      } else {
        reportFault();
        boolean clock = ((Request.Signal) request).op() == Op.CLOCK;
        set(frame + fields.result, clock ? System.nanoTime() : launch.faults().faulted() ? 1 : 0);
      }
    }

    private void compute(Request.Function function, long frame, int asking) {
      Type type = function.first().type();
      for (int left = asking; left != 0; left &= left - 1) {
        int lane = Integer.numberOfTrailingZeros(left);
        long a = function.first().read(frame, lane);
        long b = function.last().read(frame, lane);
        long result = Arithmetic.apply(function.op(), type, type, a, b, 0);
        long at = frame + fields.result + (long) lane * Scalars.size(type);
        if (type.isWide()) set(at, result);
        else EVERYTHING.set(JAVA_INT_UNALIGNED, at, (int) result);
      }
    }

    private void note(Request.Fault found, long frame, int lane) {
      List<Request.Input> inputs = found.inputs();
      long item = inputs.getFirst().read(frame, lane);
      if (fault != null && item >= faultItem) return;
      long[] values = new long[Node.Fault.MAX_OPERANDS];
      for (int k = 1; k < inputs.size(); k++) values[k - 1] = inputs.get(k).read(frame, lane);
      fault = values;
      faultMessage = found.message();
      faultItem = item;
    }

    private void reportFault() {
      if (fault != null && !launch.faults().faulted()) launch.faults().report(faultMessage, fault);
    }

    private long frame(int wave) {
      return first + (long) wave * frameBytes;
    }

    private static void set(long address, long word) {
      EVERYTHING.set(JAVA_LONG_UNALIGNED, address, word);
    }
  }
}
