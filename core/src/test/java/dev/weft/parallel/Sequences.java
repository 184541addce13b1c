package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.RecordArray;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded inputs, and an operator that shows any change in the order of its operands. */
final class Sequences {
  static final DType<Affine> AFFINE = DType.of(Affine.class);
  static final Affine IDENTITY = new Affine(1, (short) 0);
  static final Monoid<Affine> COMPOSITION = Monoid.of(AFFINE, IDENTITY, Affine::then);

  /** The map from x to scale x + shift. It has padding, and an odd scale loses no bits. */
  record Affine(int scale, short shift) {
    Affine then(Affine next) {
      return new Affine(scale * next.scale, (short) (shift * next.scale + next.shift));
    }
  }

  private Sequences() {}

  /** None, one, and over one chunk or one tile of 8-byte values, with a ragged end. */
  static int[] lengths(Device device) {
    return new int[] {0, 1, device.capabilities().hardwareLanes() ? 8301 : 17_001};
  }

  static Affine[] maps(int length) {
    Random random = new Random(length);
    return IntStream.range(0, length)
        .mapToObj(_ -> new Affine(random.nextInt() | 1, (short) random.nextInt()))
        .toArray(Affine[]::new);
  }

  static RecordArray<Affine> blankMaps(Device device, int length) {
    return RecordArray.zeros(device, Affine.class, length);
  }

  /** Short runs of few keys around one run that covers the middle half. */
  static int[] keys(int length) {
    int[] keys = new Random(length + 1).ints(length, 0, 3).toArray();
    Arrays.fill(keys, length / 4, length - length / 4, 1);
    return keys;
  }

  /** Where each run of equal keys starts, and then the length. */
  static int[] runOffsets(int[] keys) {
    return IntStream.rangeClosed(0, keys.length)
        .filter(i -> i == 0 || i == keys.length || keys[i] != keys[i - 1])
        .toArray();
  }

  /** Segments that are empty, short and long, and leave out some elements at both ends. */
  static int[] offsets(int length) {
    Random random = new Random(length + 2);
    return IntStream.concat(
            random.ints(60, length / 50, length / 25 + 1),
            random.ints(3, length / 2, length - length / 50 + 1))
        .flatMap(offset -> offset % 5 == 0 ? IntStream.of(offset, offset) : IntStream.of(offset))
        .sorted()
        .toArray();
  }

  static Affine compose(Affine[] maps, int from, int to) {
    return Arrays.stream(maps, from, to).reduce(IDENTITY, Affine::then);
  }

  static Affine[] composeSegments(Affine[] maps, int[] offsets) {
    return IntStream.range(1, offsets.length)
        .mapToObj(s -> compose(maps, offsets[s - 1], offsets[s]))
        .toArray(Affine[]::new);
  }
}
