package dev.weft.internal.backend.cpu;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when it is first asked for. What made it can then be collected. */
final class Once<T> implements Supplier<T> {
  private @Nullable Supplier<T> maker;
  private volatile @Nullable T value;

  Once(Supplier<T> maker) {
    this.maker = maker;
  }

  @Override
  public T get() {
    T known = value;
    return known != null ? known : make();
  }

  private synchronized T make() {
    if (maker != null) value = maker.get();
    maker = null;
    return Objects.requireNonNull(value);
  }
}
