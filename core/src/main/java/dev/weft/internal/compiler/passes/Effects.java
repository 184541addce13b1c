package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a region needs and touches, in order of first use.
 *
 * @param ordered buffers that threads talk through
 */
public record Effects(
    List<Value.Argument> arguments, Set<Buffer> buffers, Set<Buffer> written, Set<Buffer> ordered) {
  public static Effects of(List<Node> region) {
    Set<Value.Argument> arguments = new LinkedHashSet<>();
    Set<Buffer> buffers = new LinkedHashSet<>();
    Set<Buffer> written = new LinkedHashSet<>();
    Set<Buffer> ordered = new LinkedHashSet<>();
    Regions.forEach(
        region,
        node -> {
          for (Value operand : node.operands()) {
            if (operand instanceof Value.Argument argument) arguments.add(argument);
          }
          if (node instanceof Instruction instruction && instruction.accessesMemory()) {
            Access access = instruction.access();
            buffers.add(access.buffer());
            if (instruction.op() != Op.LOAD && instruction.op() != Op.COPY_START)
              written.add(access.buffer());
            if (access.order() != Order.PLAIN) ordered.add(access.buffer());
          }
        });
    return new Effects(List.copyOf(arguments), buffers, written, ordered);
  }

  public List<Buffer> in(Buffer.Space space) {
    return buffers.stream().filter(buffer -> buffer.space() == space).toList();
  }
}
