package dev.weft.sparse.lu;

import dev.weft.Device;
import dev.weft.internal.arrays.Owned;
import org.jspecify.annotations.Nullable;

/** The pattern that all sets of values share, on the host and on the device that computes. */
final class Structure implements AutoCloseable {
  final Pattern rows;
  final Pattern.Transposed columns;
  private final Owned owned;
  private final Residuals plain;
  private @Nullable Residuals transposed;

  Structure(Pattern rows, Device device) {
    this.rows = rows;
    columns = rows.transpose();
    owned = Owned.outsideScopes(device);
    plain = new Residuals(owned.upload(rows.starts), owned.upload(rows.indices), null);
  }

  Device device() {
    return owned.device();
  }

  Residuals residuals(boolean ofTranspose) {
    if (!ofTranspose) return plain;
    if (transposed == null)
      transposed =
          new Residuals(
              owned.upload(columns.pattern.starts),
              owned.upload(columns.pattern.indices),
              owned.upload(columns.sources));
    return transposed;
  }

  @Override
  public void close() {
    owned.close();
  }
}
