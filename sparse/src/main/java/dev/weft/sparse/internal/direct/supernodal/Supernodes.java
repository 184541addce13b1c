package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.sparse.internal.ordering.EliminationTree;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.pattern.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The shape of a symmetric factor. A supernode is a run of pivots whose rows of U have entries in
 * the same later columns, its border. It is eliminated in panels. Supernodes and pivots are
 * numbered level by level, and a supernode needs only those of lower levels.
 */
public final class Supernodes {
  /** The most pivots in a panel. */
  static final int PANEL = 32;

  /** Wider supernodes are cut, since each stores a square and one block solves with that. */
  private static final int MAX_PANELS = 16;

  /** The matrix's column for each pivot, and the reverse. */
  public final int[] columns;

  public final int[] pivotOf;

  /** Each supernode's first pivot, followed by their number. */
  public final int[] firsts;

  public final int[] supernodeOf;

  /** Each supernode's first panel, each panel's first pivot, and each level's first supernode. */
  final int[] firstPanels;

  final int[] panelStarts;
  final int[] levelStarts;

  private final int[] borderLengths;
  private final int[] parents;

  /** The first of the supernodes that each was cut from. */
  private final int[] heads;

  /** A supernode before it has its number: a range of the grouped columns, cut into panels. */
  private record Piece(int top, List<Integer> cuts, int border, int level, int head) {}

  /**
   * @param graph the matrix's pattern without the diagonal
   */
  public Supernodes(HostPattern graph, SymmetricOrder order) {
    int n = graph.rows();
    EliminationTree tree = EliminationTree.of(n, graph.starts, graph.indices, order.columns);
    int[] tops = Amalgamation.tops(tree, order.paired);
    HostPattern groups = HostPattern.grouping(tops, n);
    List<Piece> pieces = cut(tree, tops, groups, order.paired);
    int[] levels = pieces.stream().mapToInt(Piece::level).toArray();
    HostPattern byLevel = HostPattern.grouping(levels, Arrays.stream(levels).max().orElse(-1) + 1);
    levelStarts = byLevel.starts;

    int count = pieces.size();
    int[] numbers = HostIndices.inverse(byLevel.indices);
    columns = new int[n];
    supernodeOf = new int[n];
    firsts = new int[count + 1];
    firstPanels = new int[count + 1];
    borderLengths = new int[count];
    heads = new int[count];
    IntStream.Builder panels = IntStream.builder().add(0);
    for (int s = 0, pivot = 0; s < count; s++) {
      Piece piece = pieces.get(byLevel.indices[s]);
      int at = piece.cuts.getFirst();
      for (int end : piece.cuts.subList(1, piece.cuts.size())) {
        for (; at < end; at++) {
          supernodeOf[pivot] = s;
          columns[pivot++] = order.columns[groups.indices[at]];
        }
        panels.add(pivot);
      }
      firsts[s + 1] = pivot;
      firstPanels[s + 1] = firstPanels[s] + piece.cuts.size() - 1;
      borderLengths[s] = piece.border;
      heads[s] = numbers[piece.head];
    }
    panelStarts = panels.build().toArray();
    pivotOf = HostIndices.inverse(columns);

    parents = new int[count];
    for (int k = 0; k < count; k++) {
      int top = pieces.get(k).top;
      int above = tree.parents[top];
      if (k + 1 < count && pieces.get(k + 1).top == top) parents[numbers[k]] = numbers[k + 1];
      else parents[numbers[k]] = above < 0 ? -1 : headOf(order.columns[above]);
    }
  }

  private static List<Piece> cut(
      EliminationTree tree, int[] tops, HostPattern groups, boolean[] paired) {
    List<Piece> pieces = new ArrayList<>();
    int[] levels = new int[tops.length];
    for (int top = 0; top < tops.length; top++) {
      if (tops[top] != top) continue;
      int end = groups.starts[top + 1];
      List<Integer> cuts = new ArrayList<>(List.of(groups.starts[top]));
      while (cuts.getLast() < end) {
        int next = Math.min(cuts.getLast() + PANEL, end);
        cuts.add(paired[groups.indices[next - 1]] ? next - 1 : next);
      }
      int panels = cuts.size() - 1;
      int each = Math.ceilDiv(panels, Math.ceilDiv(panels, MAX_PANELS));
      int head = pieces.size();
      for (int from = 0; from < panels; from += each) {
        List<Integer> own = cuts.subList(from, Math.min(from + each, panels) + 1);
        int border = end - own.getLast() + tree.counts[top] - 1;
        pieces.add(new Piece(top, own, border, levels[top]++, head));
      }
      if (tree.parents[top] < 0) continue;
      int above = tops[tree.parents[top]];
      levels[above] = Math.max(levels[above], levels[top]);
    }
    return pieces;
  }

  /** Each supernode's border, ascending. A pivot joins those on the paths up from its entries. */
  public HostPattern borders(HostPattern graph) {
    int[] starts = new int[count() + 1];
    for (int s = 0; s < count(); s++)
      starts[s + 1] = Limits.checkEntries((long) starts[s] + borderLengths[s]);
    int[] indices = new int[starts[count()]];
    int[] next = starts.clone();
    int[] latest = HostIndices.filled(count(), -1);
    for (int pivot = 0; pivot < columns.length; pivot++) {
      int column = columns[pivot];
      latest[supernodeOf[pivot]] = pivot;
      for (int edge = graph.starts[column] - 1; edge < graph.starts[column + 1]; edge++) {
        int other = edge < graph.starts[column] ? column : graph.indices[edge];
        if (pivotOf[other] > pivot) continue;
        for (int s = headOf(other); latest[s] != pivot; s = parents[s]) {
          latest[s] = pivot;
          indices[next[s]++] = pivot;
        }
      }
    }
    return new HostPattern(columns.length, starts, indices);
  }

  /** Notes the column of a supernode's front for each of its pivots, and for its border. */
  void spread(int s, HostPattern borders, int[] placeOf) {
    for (int k = 0; k < width(s); k++) placeOf[firsts[s] + k] = k;
    for (int k = 0; k < border(s); k++)
      placeOf[borders.indices[borders.starts[s] + k]] = width(s) + k;
  }

  private int headOf(int column) {
    return heads[supernodeOf[pivotOf[column]]];
  }

  public int count() {
    return borderLengths.length;
  }

  /** The supernode whose pivots and border hold this one's border, or -1. */
  public int parent(int s) {
    return parents[s];
  }

  int levels() {
    return levelStarts.length - 1;
  }

  int width(int s) {
    return firsts[s + 1] - firsts[s];
  }

  int border(int s) {
    return borderLengths[s];
  }

  /** The columns of a supernode's rows: its pivots, and then its border. */
  int length(int s) {
    return width(s) + border(s);
  }

  /** The entries of U, with the zeros that supernodes take in. */
  long entries() {
    return IntStream.range(0, count())
        .mapToLong(s -> width(s) * (2L * length(s) - width(s) + 1) / 2)
        .sum();
  }
}
