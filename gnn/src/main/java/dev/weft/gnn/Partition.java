package dev.weft.gnn;

import dev.weft.Device;
import dev.weft.tensor.Tensor;
import java.util.Arrays;

/** A graph's nodes in parts. Its tensors belong to the scope that it was made in. */
public final class Partition {
  private final Tensor parts;
  private final Tensor order;
  private final int[] starts;
  private final long cut;

  Partition(Device device, HostGraph graph, int[] partOf, int count) {
    starts = new int[count + 1];
    for (int part : partOf) starts[part + 1]++;
    Arrays.parallelPrefix(starts, Integer::sum);
    int[] next = starts.clone();
    int[] nodes = new int[partOf.length];
    long crossing = 0;
    for (int node = 0; node < nodes.length; node++) {
      nodes[next[partOf[node]]++] = node;
      for (int entry = graph.starts()[node]; entry < graph.starts()[node + 1]; entry++) {
        if (partOf[graph.neighbours()[entry]] < partOf[node]) crossing++;
      }
    }
    cut = crossing;
    parts = Tensor.of(device, partOf);
    order = Tensor.of(device, nodes);
  }

  /** The part of each node, as i32. */
  public Tensor parts() {
    return parts;
  }

  /** The nodes of each part in turn, as i32, for {@link Structure#permute}. */
  public Tensor order() {
    return order;
  }

  /** Where each part starts in that order, followed by the number of nodes. */
  public int[] starts() {
    return starts.clone();
  }

  /** The number of pairs of neighbours that are in different parts. */
  public long cutEdges() {
    return cut;
  }
}
