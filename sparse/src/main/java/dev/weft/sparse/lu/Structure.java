package dev.weft.sparse.lu;

import dev.weft.Device;
import org.jspecify.annotations.Nullable;

/** The pattern that all sets of values share, on the host and on the device that computes. */
final class Structure implements AutoCloseable {
  final Pattern rows;
  final Pattern.Transposed columns;
  private final Holdings holdings;
  private final Residuals plain;
  private @Nullable Residuals transposed;

  Structure(Pattern rows, Device device) {
    this.rows = rows;
    columns = rows.transpose();
    holdings = new Holdings(device);
    plain = new Residuals(holdings.upload(rows.starts), holdings.upload(rows.indices), null);
  }

  Device device() {
    return holdings.device;
  }

  Residuals residuals(boolean ofTranspose) {
    if (!ofTranspose) return plain;
    if (transposed == null)
      transposed =
          new Residuals(
              holdings.upload(columns.pattern.starts),
              holdings.upload(columns.pattern.indices),
              holdings.upload(columns.sources));
    return transposed;
  }

  @Override
  public void close() {
    holdings.close();
  }
}
