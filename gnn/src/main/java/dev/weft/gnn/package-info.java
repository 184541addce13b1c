/** Sparse tensors with gradients, and the sampling and partitioning of graphs. */
package dev.weft.gnn;
