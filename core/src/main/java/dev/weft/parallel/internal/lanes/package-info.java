/** What the scans and the sorts of a CPU both do with its vectors. */
package dev.weft.parallel.internal.lanes;
