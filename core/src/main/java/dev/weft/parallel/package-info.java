/**
 * Parallel primitives for every element type and for records: reductions, scans, selections and
 * sorts.
 *
 * <p>Each call enqueues work on the current stream of its arrays' device, and returns without
 * waiting. Results and counts go to device arrays. Functions that are passed in run in kernels, any
 * number of times and in any order, so they must have no effects.
 */
@NullMarked
package dev.weft.parallel;

import org.jspecify.annotations.NullMarked;
