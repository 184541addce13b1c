package dev.weft.gnn;

import java.io.IOException;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The lines of an edge list: two ids and perhaps a weight, and any fields after those. */
final class EdgeReader implements TextTable.Rows {
  private static final int MAX_EDGES = Pattern.MAX_SIZE / 2;

  private final LongStream.Builder ends = LongStream.builder();
  private final DoubleStream.Builder weights = DoubleStream.builder();
  private int edges;
  private boolean weighted;
  private boolean headed;

  /** The two ids of each edge in turn. */
  long[] ends() {
    return ends.build().toArray();
  }

  double @Nullable [] weights() {
    return weighted ? weights.build().toArray() : null;
  }

  @Override
  public void accept(TextTable table, List<String> fields) throws IOException {
    if (fields.size() < 2)
      throw table.error("Expected two node ids, but found only " + TextTable.quoted(fields.get(0)));
    if (edges == 0
        && !headed
        && TextTable.isName(fields.get(0))
        && TextTable.isName(fields.get(1))) {
      headed = true;
      return;
    }
    ends.add(table.integer(fields.get(0), "a node id"))
        .add(table.integer(fields.get(1), "a node id"));
    // NetworkX writes an empty dictionary after an edge that has no attributes.
    boolean hasWeight = fields.size() > 2 && !fields.get(2).equals("{}");
    if (edges == 0) weighted = hasWeight;
    if (hasWeight != weighted)
      throw table.error(
          weighted
              ? "The edges before this one have weights, but it has none"
              : "This edge has a weight, but those before it have none");
    if (weighted) weights.add(table.number(fields.get(2), "the weight"));
    if (++edges > MAX_EDGES) throw table.error("There are more than " + MAX_EDGES + " edges");
  }
}
