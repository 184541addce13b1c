package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.Effects;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a thread makes the {@link Op#TILE_COPY}s of a round without waiting for them. */
sealed interface ChunkCopies {
  /** The matrix of a copy's block, or null if that is chosen while the kernel runs. */
  static @Nullable Buffer source(Node copy) {
    List<Buffer> global = Effects.of(copy.body()).in(Buffer.Space.GLOBAL);
    return global.size() == 1 ? global.getFirst() : null;
  }

  /** Comes before a round's copies. */
  default void begin() {}

  void start(TileSite load, Node copy, Value[] operands);

  /** Comes after them. */
  default void commit() {}

  /** Waits until no more rounds than this are under way. */
  void await(int pending);

  private static Access words(Node copy) {
    return Access.plain(Objects.requireNonNull(source(copy)), Element.I32);
  }

  /** The device copies by itself. */
  record Async(Builder out) implements ChunkCopies {
    @Override
    public void start(TileSite load, Node copy, Value[] operands) {
      out.access(
          Op.COPY_START,
          words(copy),
          operands[1],
          Constant.of(0L),
          out.convert(Type.I32, operands[0]),
          operands[2]);
    }

    @Override
    public void commit() {
      out.emit(Op.COPIES_COMMIT, Type.VOID);
    }

    @Override
    public void await(int pending) {
      out.emit(Op.COPIES_AWAIT, Type.VOID, Constant.of(pending));
    }
  }

  /** The thread loads into registers now, and stores them a round later. */
  final class Held implements ChunkCopies {
    private static final int WORDS = Buffer.ALIGNMENT / Integer.BYTES;
    private static final Value ZERO = Constant.of(0L);

    /**
     * The registers for one load, whichever of its ways it takes.
     *
     * @param places of each chunk in shared memory, plus one, or 0 if there is nothing to store
     */
    private record Copy(TileSite load, int runs, Access words, Access places) {}

    private final Builder out;
    private final List<Copy> copies = new ArrayList<>();

    Held(Builder out, LoopLoads early) {
      this.out = out;
      for (TileSite load : early.loads) {
        List<Instruction> own = Regions.instructions(load.block().body(), Op.TILE_COPY);
        if (own.isEmpty()) continue;
        int runs = own.getFirst().constantOperand(4);
        copies.add(
            new Copy(
                load,
                runs,
                Access.plain(Buffer.local("chunks", runs * Buffer.ALIGNMENT), Element.I32),
                Access.plain(Buffer.local("places", runs * Integer.BYTES), Element.I32)));
      }
    }

    @Override
    public void begin() {
      copies.forEach(copy -> out.access(Op.CLEAR, copy.places));
    }

    @Override
    public void start(TileSite load, Node node, Value[] operands) {
      Copy copy = copies.stream().filter(own -> own.load.isSame(load)).findFirst().orElseThrow();
      Value run = operands[3];
      Value place = out.apply(Op.ADD, out.convert(Type.I32, operands[0]), Constant.of(1));
      out.access(Op.STORE, copy.places, ZERO, run, place);
      for (int word = 0; word < WORDS; word++)
        out.access(Op.STORE, copy.words, ZERO, index(run, word), Constant.of(0));
      ifSet(
          operands[2],
          () -> {
            Access matrix = words(node);
            Value chunk = out.apply(Op.AND, operands[1], Constant.of((long) -Buffer.ALIGNMENT));
            for (int word = 0; word < WORDS; word++) {
              Value value = out.access(Op.LOAD, matrix, chunk, Constant.of(word));
              out.access(Op.STORE, copy.words, ZERO, index(run, word), value);
            }
          });
    }

    @Override
    public void await(int pending) {
      Access shared = Access.plain(Buffer.shared(), Element.I32);
      for (Copy copy : copies) {
        for (int run = 0; run < copy.runs; run++) store(copy, Constant.of(run), shared);
      }
    }

    private void store(Copy copy, Value run, Access shared) {
      Value place = out.access(Op.LOAD, copy.places, ZERO, run);
      ifSet(
          place,
          () -> {
            Value chunk = out.apply(Op.AND, place, Constant.of(-Buffer.ALIGNMENT));
            for (int word = 0; word < WORDS; word++) {
              Value value = out.access(Op.LOAD, copy.words, ZERO, index(run, word));
              out.access(Op.STORE, shared, chunk, Constant.of(word), value);
            }
          });
    }

    private void ifSet(Value value, Runnable work) {
      out.block(
          end -> {
            out.exitIf(out.not(out.toCondition(value)), () -> out.jump(end));
            work.run();
          });
    }

    private Value index(Value run, int word) {
      return out.apply(Op.ADD, out.apply(Op.MUL, run, Constant.of(WORDS)), Constant.of(word));
    }
  }
}
