package dev.weft;

import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Transparent;

/** Combines an accumulator's columns: within each lane, then each wave, and then the block. */
@Transparent
record ColumnTotals<T>(
    RegisterTile<T> tile, TileLayout.Squares squares, T identity, Fn2<T, T, T> operator) {
  void into(SharedTile<T> row) {
    int waves = Intrinsics.blockSize() / Intrinsics.waveSize();
    int wave = Integer.divideUnsigned(Intrinsics.threadIndex(), Intrinsics.waveSize());
    SharedTile<T> ofWaves = SharedTile.of(tile.thread, tile.type, waves, tile.columns);
    ofWaves.fill(identity);
    for (int slot = 0; slot < squares.slotsOfBand(); slot++) {
      Kernels.unroll();
      if (!squares.standsForItsColumn(slot)) continue;
      T total = acrossLanes(slot, withinLane(slot));
      if (squares.row(slot) == squares.firstRow()) ofWaves.write(wave, squares.column(slot), total);
    }
    row.update(
        (_, column, _) -> {
          T total = ofWaves.read(0, column);
          for (int other = 1; other < waves; other++)
            total = operator.apply(total, ofWaves.read(other, column));
          return total;
        });
  }

  private T withinLane(int slot) {
    int ofSquare = TileLayout.Squares.slotsOfSquare();
    T total = identity;
    for (int other = 0; other < ofSquare; other++) {
      Kernels.unroll();
      if (!squares.shareAColumn(slot, other)) continue;
      for (int band = 0; band < squares.slots(); band += squares.slotsOfBand()) {
        Kernels.unroll();
        total = operator.apply(total, tile.at(band + slot / ofSquare * ofSquare + other));
      }
    }
    return total;
  }

  private T acrossLanes(int slot, T own) {
    Lanes wave = tile.thread.wave();
    int column = squares.column(slot);
    T total = own;
    for (int bit = squares.isForTeams() ? 4 : 1; bit < wave.width(); bit *= 2) {
      Kernels.unroll();
      T other = wave.shuffleXor(tile.type, total, bit);
      boolean same = squares.isForTeams() || wave.shuffleXor(column, bit) == column;
      total = same ? operator.apply(total, other) : total;
    }
    return total;
  }
}
