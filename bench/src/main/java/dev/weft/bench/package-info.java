/** The benchmarks behind {@code weft bench}. Start at {@link dev.weft.bench.Suite}. */
@NullMarked
package dev.weft.bench;

import org.jspecify.annotations.NullMarked;
