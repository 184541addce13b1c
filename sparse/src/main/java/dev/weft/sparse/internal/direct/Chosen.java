package dev.weft.sparse.internal.direct;

import dev.weft.DeviceArray;
import org.jspecify.annotations.Nullable;

/**
 * The pivots that a {@link Pivoting} has chosen.
 *
 * @param factors of the values that they were chosen for, if it has computed those
 * @param fallback a slower and more careful pivoting, for values that even these leave inaccurate
 */
public record Chosen<T>(
    Pivots pivots, @Nullable DeviceArray<T> factors, @Nullable Pivoting fallback) {}
