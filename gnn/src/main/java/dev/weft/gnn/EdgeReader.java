package dev.weft.gnn;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The lines of an edge list: two ids and perhaps a weight, and any fields after those. */
final class EdgeReader implements TextTable.Rows {
  private static final int MAX_EDGES = Pattern.MAX_SIZE / 2;
  private static final List<List<String>> END_NAMES =
      List.of(List.of("source", "target"), List.of("src", "dst"), List.of("from", "to"));

  private final LongStream.Builder ends = LongStream.builder();
  private final DoubleStream.Builder weights = DoubleStream.builder();
  private int edges;
  private boolean weighted;
  private boolean headed;
  private int sourceColumn = 0;
  private int targetColumn = 1;
  private int weightColumn = 2;

  /** The two ids of each edge in turn. */
  long[] ends() {
    return ends.build().toArray();
  }

  double @Nullable [] weights() {
    return weighted ? weights.build().toArray() : null;
  }

  @Override
  public void accept(TextTable table, List<String> fields) throws IOException {
    if (fields.size() == 1)
      throw table.error("Expected two node ids, but found only " + TextTable.quoted(fields.get(0)));
    if (edges == 0
        && !headed
        && TextTable.isName(fields.get(0))
        && TextTable.isName(fields.get(1))) {
      readHeader(fields.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList());
      return;
    }
    if (fields.size() <= Math.max(sourceColumn, targetColumn))
      throw table.error("The line ends before its node ids");
    ends.add(table.integer(fields.get(sourceColumn), "a node id"))
        .add(table.integer(fields.get(targetColumn), "a node id"));
    // NetworkX writes an empty dictionary after an edge that has no attributes.
    boolean hasWeight =
        weightColumn >= 0 && fields.size() > weightColumn && !fields.get(weightColumn).equals("{}");
    if (edges == 0) weighted = hasWeight;
    if (hasWeight != weighted)
      throw table.error(
          weighted
              ? "The edges before this one have weights, but it has none"
              : "This edge has a weight, but those before it have none");
    if (weighted) weights.add(table.number(fields.get(weightColumn), "the weight"));
    if (++edges > MAX_EDGES) throw table.error("There are more than " + MAX_EDGES + " edges");
  }

  /** The usual names say where the columns are. With any others they are in the usual order. */
  private void readHeader(List<String> names) {
    headed = true;
    for (List<String> pair : END_NAMES) {
      if (!names.containsAll(pair)) continue;
      sourceColumn = names.indexOf(pair.get(0));
      targetColumn = names.indexOf(pair.get(1));
      if (Math.max(sourceColumn, targetColumn) > 1) weightColumn = -1;
    }
    if (names.contains("weight")) weightColumn = names.indexOf("weight");
  }
}
