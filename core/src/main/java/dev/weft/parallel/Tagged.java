package dev.weft.parallel;

/** A value with an index or a count. */
record Tagged<T>(long tag, T value) {}
