/** The breadth benchmark: a table of ordinary calls, on shapes and types that a seed draws. */
package dev.weft.bench.breadth;
