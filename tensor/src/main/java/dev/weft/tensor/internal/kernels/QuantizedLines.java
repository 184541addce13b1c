package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;

/**
 * The lines of a matrix of 4-bit or 8-bit codes, with a scale for each group of a line. A code is
 * its weight over the scale, plus half the codes' range, and the first of a byte is its low half.
 */
@Unchecked
public final class QuantizedLines {
  /** A group has a multiple of this many weights, so that no chunk lies in two. */
  public static final int GROUP_UNIT = 32;

  private static final int RUN = 8;

  /** The codes of one load. */
  record Chunk(int first, int second, int third, int fourth) {
    int word(int i) {
      return i == 0 ? first : i == 1 ? second : i == 2 ? third : fourth;
    }
  }

  final int count;
  final int chunksInLine;
  private final DeviceArray<Chunk> chunks;
  private final DeviceArray<Object> scales;
  private final Const<Integer> bits;
  private final Const<Integer> chunksInGroup;
  private final int groups;

  /** Both arrays are vectors, of bytes and of floats. */
  public QuantizedLines(
      DeviceArray<?> codes, DeviceArray<Object> scales, int bits, int count, int length) {
    this.count = count;
    this.scales = scales;
    this.bits = Const.of(bits);
    chunks = codes.reinterpret(DType.of(Chunk.class));
    chunksInLine = length / chunkLength();
    groups = (int) (scales.length() / count);
    chunksInGroup = Const.of(chunksInLine / groups);
  }

  int chunkLength() {
    return 4 * wordLength();
  }

  int wordLength() {
    return Integer.SIZE / bits.get();
  }

  int wordsInLine() {
    return 4 * chunksInLine;
  }

  Line line(int line) {
    return new Line(line);
  }

  final class Line {
    private final long firstChunk;
    private final long firstGroup;

    private Line(int line) {
      firstChunk = (long) line * chunksInLine;
      firstGroup = (long) line * groups;
    }

    Chunk chunk(int chunk) {
      return chunks.load(firstChunk + chunk);
    }

    int word(long word) {
      return chunks.reinterpret(DType.I32).load(4 * firstChunk + word);
    }

    /** For a lane of a CPU's vector of words. Choosing among a few scales beats a gather. */
    float scaleOfWord(int first, int lane) {
      int sharing = Integer.lowestOneBit(4 * chunksInGroup.get() | Tuning.VECTOR);
      float own = 0;
      for (int from = 0; from < Tuning.VECTOR; from += sharing) {
        Kernels.unroll();
        float scale = scale(Math.min((first + from) >> 2, chunksInLine - 1));
        own = lane >= from ? scale : own;
      }
      return own;
    }

    float scale(int chunk) {
      return (Float) scales.load(firstGroup + Integer.divideUnsigned(chunk, chunksInGroup.get()));
    }
  }

  /**
   * Weight i of a word, without its scale. A GPU converts integers at an eighth of the rate of its
   * arithmetic. So the code stays where it is, as the units of a float whose exponent suits that
   * place: one logical operation and one subtraction, both exact.
   */
  float weight(int word, int i) {
    int at = i * bits.get();
    int place = at % 16;
    int field = (word >>> (at - place)) & (((1 << bits.get()) - 1) << place);
    int power = 23 - place;
    float offset = (float) ((1 << power) + (1 << (bits.get() - 1)));
    return Float.intBitsToFloat(field | (Float.MAX_EXPONENT + power) << 23) - offset;
  }

  /** Stores all weights. A thread takes few enough that a wave's stores lie side by side. */
  public void dequantize(ElementType type, DeviceArray<Object> weights) {
    DeviceArray<Integer> words = chunks.reinterpret(DType.I32);
    weights
        .device()
        .forEachLong(
            weights.length() / RUN,
            run -> {
              float scale = (Float) scales.load(run / (chunksInGroup.get() * chunkLength() / RUN));
              Object[] values = new Object[RUN];
              for (int k = 0; k < RUN; k++) {
                int word = words.load(run * (RUN / wordLength()) + k / wordLength());
                values[k] = type.fromDouble(weight(word, k % wordLength()) * scale);
              }
              for (int k = 0; k < RUN; k++)
                weights.withKnownAlignment().store(run * RUN + k, values[k]);
            });
  }
}
