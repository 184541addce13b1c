/** A program for {@code spark-submit}. It has a jar of its own, and is no part of the API. */
@NullMarked
package dev.weft.spark.example;

import org.jspecify.annotations.NullMarked;
