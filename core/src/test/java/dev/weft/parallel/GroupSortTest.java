package dev.weft.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.Grid;
import dev.weft.RecordArray;
import dev.weft.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;

class GroupSortTest {
  record Entry(int key, long origin) {}

  @OnEveryDevice
  void lanesSortStably(Device device) {
    Entry[] entries = entries(128);
    RecordArray<Entry> array = RecordArray.of(device, entries);
    device.launch(
        Grid.of(2, 64),
        t -> {
          Entry own = array.get(t.index());
          array.set(
              t.index(),
              GroupSort.inLanes(t.lanes(16), array.type(), own, (a, b) -> a.key < b.key));
        });
    assertArrayEquals(sortedInRuns(entries, 16), array.toArray());
  }

  @OnEveryDevice
  void blocksOfAnySizeSortStably(Device device) {
    for (int size : new int[] {75, 320}) {
      Entry[] entries = entries(2 * size);
      RecordArray<Entry> array = RecordArray.of(device, entries);
      device.launch(
          Grid.of(2, size),
          t -> {
            Entry own = array.get(t.index());
            array.set(t.index(), GroupSort.inBlock(t, array.type(), own, (a, b) -> a.key < b.key));
          });
      assertArrayEquals(sortedInRuns(entries, size), array.toArray());
    }
  }

  private static Entry[] entries(int count) {
    Random random = new Random(count);
    return IntStream.range(0, count)
        .mapToObj(i -> new Entry(random.nextInt(20), i))
        .toArray(Entry[]::new);
  }

  private static Entry[] sortedInRuns(Entry[] entries, int run) {
    Entry[] sorted = entries.clone();
    for (int start = 0; start < sorted.length; start += run)
      Arrays.sort(sorted, start, start + run, Comparator.comparingInt(Entry::key));
    return sorted;
  }
}
