package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which of a kernel's values and buffers carry a derivative: those that depend on tracked memory
 * and reach a store. It refuses whatever would lose one on the way.
 */
public final class Activity {
  private final boolean cooperative;
  private final Map<Buffer, Integer> groups;
  private final Set<Buffer> buffers;
  private final Set<Buffer> onlyNumbers;
  private final Map<Value, List<Value>> incoming = new HashMap<>();
  private final List<Instruction> instructions = new ArrayList<>();
  private final Set<Value> seeds;
  private final Set<Value> varied;
  private final Set<Value> active = new HashSet<>();

  /** Integers made from a varied number's bits, and the kernel's own buffers that hold some. */
  private final Set<Object> bits = new HashSet<>();

  /**
   * Likewise from integers in tracked memory, which may be numbers' bits or records' own fields.
   */
  private final Set<Object> maybeBits = new HashSet<>();

  /**
   * @param onlyNumbers the captured buffers that hold no integers of their own
   * @param groups for each captured buffer, a number that it shares with those on the same memory
   */
  public Activity(
      Kernel kernel, Set<Buffer> tracked, Set<Buffer> onlyNumbers, Map<Buffer, Integer> groups) {
    this(kernel.body(), kernel.form().cooperative(), tracked, onlyNumbers, groups, Set.of());
  }

  /** Of a function inside a thread: what depends on the seeds, and reaches a result. */
  Activity(List<Node> region, Set<Value> seeds, List<Value> results) {
    this(region, false, Set.of(), Set.of(), Map.of(), seeds);
    for (Instruction i : instructions) {
      if (writesDerivative(i) && i.access().buffer().space() != Buffer.Space.LOCAL)
        throw refusal(i, "a function that stores in an array of the device", "Store its result");
    }
    activate(results);
  }

  private Activity(
      List<Node> region,
      boolean cooperative,
      Set<Buffer> tracked,
      Set<Buffer> onlyNumbers,
      Map<Buffer, Integer> groups,
      Set<Value> seeds) {
    this.onlyNumbers = onlyNumbers;
    this.cooperative = cooperative;
    this.groups = groups;
    this.seeds = seeds;
    varied = new HashSet<>(seeds);
    buffers = new HashSet<>(tracked);
    Regions.forEach(region, this::index);
    for (int known = -1; known != size(); ) {
      known = size();
      incoming.forEach((parameter, sources) -> inherit(parameter, sources, sources));
      instructions.forEach(this::spread);
    }
    instructions.stream().filter(this::writesDerivative).forEach(this::checkWrite);
  }

  boolean has(Value value) {
    return active.contains(value);
  }

  boolean isSeed(Value value) {
    return seeds.contains(value);
  }

  boolean has(Buffer buffer) {
    return buffers.contains(buffer);
  }

  /** Whether an instruction changes memory that carries derivatives. */
  boolean writesDerivative(Instruction i) {
    if (!i.accessesMemory() || i.op() == Op.LOAD) return false;
    return (isCaptured(i.access().buffer()) && holdsBits(i))
        || (has(i.access().buffer())
            && (i.op() == Op.CLEAR || i.access().element().type().isFloating()));
  }

  /** The captured buffers that get new derivatives, even if only zeros. */
  public Set<Buffer> outputs() {
    return instructions.stream()
        .filter(this::writesDerivative)
        .map(i -> i.access().buffer())
        .filter(this::isCaptured)
        .collect(Collectors.toSet());
  }

  private boolean isCaptured(Buffer buffer) {
    return groups.containsKey(buffer);
  }

  private boolean isTrackedNumbers(Buffer buffer) {
    return has(buffer) && onlyNumbers.contains(buffer);
  }

  private int size() {
    return varied.size() + bits.size() + maybeBits.size() + buffers.size();
  }

  private void index(Node node) {
    if (node instanceof Instruction instruction) instructions.add(instruction);
    Label target =
        node instanceof Node.Jump jump
            ? jump.target()
            : node instanceof Node.Loop loop ? loop.label() : null;
    for (int i = 0; target != null && i < node.operands().size(); i++)
      incoming
          .computeIfAbsent(target.parameters().get(i), _ -> new ArrayList<>())
          .add(node.operands().get(i));
  }

  private void spread(Instruction i) {
    if (i.accessesMemory()) {
      spreadThroughMemory(i);
    } else if (i.op() == Op.BITCAST
        || i.op() == Op.FLOAT_TO_FLOAT16
        || i.op() == Op.FLOAT16_TO_FLOAT) {
      Value source = i.operand(0);
      if (varied.contains(source)) bits.add(i);
      if (bits.contains(source) || maybeBits.contains(source)) varied.add(i);
    } else {
      inherit(
          i, Slopes.sources(i), i.op() == Op.SELECT ? i.operands().subList(1, 3) : i.operands());
    }
  }

  private void inherit(Value value, List<Value> numbers, List<Value> integers) {
    if (value.type().isFloating()) {
      if (numbers.stream().anyMatch(varied::contains)) varied.add(value);
    } else if (value.type() != Type.BOOL) {
      if (integers.stream().anyMatch(bits::contains)) bits.add(value);
      if (integers.stream().anyMatch(maybeBits::contains)) maybeBits.add(value);
    }
  }

  private void spreadThroughMemory(Instruction i) {
    Buffer buffer = i.access().buffer();
    for (Value stored : stored(i)) {
      if (varied.contains(stored)) {
        buffers.add(buffer);
        groups.forEach(
            (other, group) -> {
              if (group.equals(groups.get(buffer))) buffers.add(other);
            });
      }
      if (buffer.space() == Buffer.Space.GLOBAL) continue;
      if (bits.contains(stored)) bits.add(buffer);
      if (maybeBits.contains(stored)) maybeBits.add(buffer);
    }
    if (i.type().isFloating()) {
      if (has(buffer)) varied.add(i);
    } else if (i.type() != Type.VOID) {
      if (bits.contains(buffer) || isTrackedNumbers(buffer)) bits.add(i);
      if (has(buffer) || maybeBits.contains(buffer)) maybeBits.add(i);
    }
  }

  private static List<Value> stored(Instruction access) {
    return access
        .operands()
        .subList(Math.min(2, access.operands().size()), access.operands().size());
  }

  /** A record's integer is copied along with its numbers, and a number's bits without any. */
  private boolean holdsBits(Instruction write) {
    if (isTrackedNumbers(write.access().buffer()) && !write.access().element().type().isFloating())
      return true;
    return stored(write).stream()
        .anyMatch(
            value ->
                bits.contains(value)
                    || (value instanceof Instruction load
                        && load.accessesMemory()
                        && !load.type().isFloating()
                        && has(load.access().buffer())
                        && !has(write.access().buffer())));
  }

  private void checkWrite(Instruction write) {
    if (write.op() == Op.CLEAR) return;
    if (cooperative)
      throw refusal(
          write, "a kernel whose threads work together", "Use forEach, or give it a rule");
    if (holdsBits(write)) throw bitsRefusal(write);
    if (write.op() != Op.STORE && write.op() != Op.ATOMIC_ADD)
      throw refusal(write, write.op().methodName(), "Of the atomic methods, use atomicAdd alone");
    activate(stored(write));
  }

  private void activate(List<Value> results) {
    Deque<Value> pending = new ArrayDeque<>(results);
    while (!pending.isEmpty()) {
      Value value = pending.pop();
      if (!varied.contains(value) || !active.add(value)) continue;
      if (value instanceof Instruction source) {
        checkSource(source);
        pending.addAll(Slopes.sources(source));
      } else {
        pending.addAll(incoming.getOrDefault(value, List.of()));
      }
    }
  }

  private static void checkSource(Instruction i) {
    if (i.op() == Op.BITCAST || i.op() == Op.FLOAT16_TO_FLOAT) throw bitsRefusal(i);
    if (i.accessesMemory() && i.hasEffect())
      throw refusal(i, "a value that passes between threads", "Read it in a later kernel");
  }

  private static CompileError bitsRefusal(Instruction i) {
    return refusal(
        i,
        "a number that is taken as bits, as f16 and bf16 are",
        "Use f32 or f64, give the method a @Derivative, or cut the link with KernelMath.detach");
  }

  public static CompileError refusal(Instruction at, String what, String remedy) {
    return new CompileError(at.line(), "Weft cannot differentiate " + what, remedy);
  }
}
