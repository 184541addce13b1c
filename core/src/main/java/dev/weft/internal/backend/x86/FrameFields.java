package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Frame;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.LaneProgram;
import java.util.List;

/** What the code of a kernel and its caller share in a frame, by offsets in bytes. */
final class FrameFields {
  /** The most operands of a request: a fault's, and its item. */
  private static final int SLOTS = Node.Fault.MAX_OPERANDS + 1;

  final int rangeStart;
  final int rangeEnd;

  /** The number in its block of the first lane's thread. */
  final int firstThread;

  /** The address of the block's shared memory. */
  final int shared;

  /** The lanes that a request is for. */
  final int requestLanes;

  final int words;
  final int wordCount;

  /** Where values of all lanes are put down to be read one by one, and where results come back. */
  private final int mailbox;

  final int result;

  private final int slotBytes;

  FrameFields(Frame frame, LaneProgram program) {
    rangeStart = frame.reserve(Long.BYTES);
    rangeEnd = frame.reserve(Long.BYTES);
    firstThread = frame.reserve(Long.BYTES);
    shared = frame.reserve(Long.BYTES);
    requestLanes = frame.reserve(Long.BYTES);
    wordCount = countWords(program.body());
    // A float's word is loaded with the one after it.
    words = frame.reserve((wordCount + 1) * Long.BYTES);
    slotBytes = program.lanes() * Long.BYTES;
    mailbox = frame.reserve(SLOTS * slotBytes);
    result = frame.reserve(slotBytes);
  }

  private static int countWords(List<Node> region) {
    int count = 0;
    for (Node node : region) {
      for (Value operand : node.operands()) {
        if (operand instanceof Value.Argument word) count = Math.max(count, word.index() + 1);
      }
      if (node instanceof Instruction i && i.accessesMemory())
        count = Math.max(count, i.access().buffer().argument() + 1);
      count = Math.max(count, countWords(node.body()));
    }
    return count;
  }

  int slot(int number) {
    return mailbox + number * slotBytes;
  }
}
