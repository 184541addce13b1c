/**
 * Weft in the tasks of Apache Spark. {@link dev.weft.spark.DeviceBatches} gives them their rows as
 * device arrays, and {@link dev.weft.spark.DeviceBroadcast} the data that they share.
 */
@NullMarked
package dev.weft.spark;

import org.jspecify.annotations.NullMarked;
