package dev.weft.tensor;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import java.util.Objects;

/**
 * One place of a {@link Stencil}'s window, inside a kernel. Its elements are counted from its first
 * corner, and an axis that it lacks has one element.
 */
public final class Neighbourhood<T> {
  private final Sweep sweep;
  private final Cells<T> cells;
  private final long corner;
  private final Sweep.Place place;

  /** The padded elements, of which a tile or all are in memory. */
  record Cells<T>(DeviceArray<T> array, long layerPitch, int rowPitch) {}

  Neighbourhood(Sweep sweep, Cells<T> cells, long corner, Sweep.Place place) {
    this.sweep = sweep;
    this.cells = cells;
    this.corner = corner;
    this.place = place;
  }

  /** The window's extent along the third axis from the end. */
  public int layers() {
    return sweep.layers.window();
  }

  /** The window's extent along the second axis from the end. */
  public int rows() {
    return sweep.rows.window();
  }

  /** The window's extent along the last axis. */
  public int columns() {
    return sweep.columns.window();
  }

  /** An element of the first row. */
  public T get(int column) {
    return get(0, 0, column);
  }

  /** An element of the first layer. */
  public T get(int row, int column) {
    return get(0, row, column);
  }

  /** An element. */
  public T get(int layer, int row, int column) {
    return at(
        Objects.checkIndex(layer, layers()),
        Objects.checkIndex(row, rows()),
        Objects.checkIndex(column, columns()));
  }

  /** The row may be that of a later window of the strip. */
  @Unchecked
  T at(int layer, int row, int column) {
    return cells.array.load(
        corner + (layer * cells.layerPitch + (long) row * cells.rowPitch + column));
  }

  /** Where the strip's first result goes. */
  Sweep.Place place() {
    return place;
  }

  int rowPitch() {
    return cells.rowPitch;
  }

  /** The elements of a later window of the strip. */
  Neighbourhood<T> next(int steps) {
    return new Neighbourhood<>(sweep, cells, corner + (long) steps * cells.rowPitch, place);
  }
}
