/** Whole processes, from their start to their first result. */
package dev.weft.bench.startup;
