package dev.weft.tensor.internal.linalg;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Einstein sums, as a series of products of two terms. */
public final class Einsum {
  /** An operand with a different label for each axis, and no axis of length 1. */
  private record Term(Value value, List<Integer> labels) {
    Value inOrder(List<Integer> order) {
      return value.transpose(order.stream().mapToInt(labels::indexOf).toArray());
    }

    List<Integer> labels(Predicate<Integer> wanted) {
      return labels.stream().filter(wanted).toList();
    }

    boolean has(int label) {
      return labels.contains(label);
    }
  }

  private final EinsumLabels labels;
  private final ElementType type;
  private final List<Term> terms = new ArrayList<>();

  private Einsum(String subscripts, Value[] operands) {
    labels = EinsumLabels.parse(subscripts, operands);
    type = Stream.of(operands).map(Value::type).reduce(ElementType::promote).orElseThrow();
    for (int i = 0; i < operands.length; i++)
      terms.add(simplified(operands[i].as(type), labels.inputs().get(i)));
  }

  public static Value of(String subscripts, Value... operands) {
    if (operands.length == 0) throw new IllegalArgumentException("einsum needs an operand");
    return Results.scoped(() -> new Einsum(subscripts, operands).compute());
  }

  private Value compute() {
    for (int i = 0; i < terms.size(); i++) terms.set(i, summed(terms.get(i)));
    while (terms.size() > 1) contractCheapestPair();
    Term last = terms.getFirst();
    return last.inOrder(labels.output().stream().filter(last::has).toList())
        .reshape(labels.shape(labels.output()));
  }

  /** Takes the diagonal for a repeated label. Without its axes of length 1, a term broadcasts. */
  private static Term simplified(Value x, List<Integer> given) {
    Value value = x.squeeze();
    List<Integer> own = new ArrayList<>();
    for (int axis = 0; axis < x.rank(); axis++) {
      if (x.extent(axis) != 1) own.add(given.get(axis));
    }
    for (Integer label : given) {
      int first = own.indexOf(label);
      int last = own.lastIndexOf(label);
      if (first == last) continue;
      value =
          ShapeOps.diagonal(ShapeOps.moveAxis(ShapeOps.moveAxis(value, last, -1), first, -1), 0);
      own.remove(/* index */ last);
      own.add(own.remove(/* index */ first));
    }
    return new Term(value, own);
  }

  /** Sums along the axes that nothing else has. */
  private Term summed(Term term) {
    int[] axes =
        term.labels(label -> !outlives(label, term, term)).stream()
            .mapToInt(term.labels::indexOf)
            .toArray();
    if (axes.length == 0) return term;
    return new Term(term.value.sum(axes).as(type), term.labels(l -> outlives(l, term, term)));
  }

  /** Whether the result or a term other than these has the label. */
  private boolean outlives(int label, Term a, Term b) {
    return labels.output().contains(label)
        || terms.stream().anyMatch(term -> term.has(label) && !term.equals(a) && !term.equals(b));
  }

  /** NumPy's greedy choice: the pair that frees the most memory, and then the least work. */
  private void contractCheapestPair() {
    double[] least = null;
    int left = 0;
    int right = 1;
    for (int j = 1; j < terms.size(); j++) {
      for (int i = 0; i < j; i++) {
        double[] cost = cost(terms.get(i), terms.get(j));
        if (least != null && Arrays.compare(cost, least) >= 0) continue;
        least = cost;
        left = i;
        right = j;
      }
    }
    terms.set(left, contract(terms.get(left), terms.get(right)));
    terms.remove(right);
  }

  private double[] cost(Term a, Term b) {
    List<Integer> all = join(a.labels, b.labels(label -> !a.has(label)));
    double result = size(all.stream().filter(label -> outlives(label, a, b)).toList());
    boolean outer = Collections.disjoint(a.labels, b.labels);
    return new double[] {outer ? 1 : 0, result - size(a.labels) - size(b.labels), size(all)};
  }

  private double size(List<Integer> some) {
    return LongStream.of(labels.shape(some)).asDoubleStream().reduce(1, (a, b) -> a * b);
  }

  private Term contract(Term a, Term b) {
    List<Integer> batch = a.labels(label -> b.has(label) && outlives(label, a, b));
    List<Integer> depth = a.labels(label -> b.has(label) && !outlives(label, a, b));
    List<Integer> rows = a.labels(label -> !b.has(label));
    List<Integer> columns = b.labels(label -> !a.has(label));
    // The product's fastest axis is best the result's too.
    if (!labels.output().isEmpty()
        && rows.contains(labels.output().getLast())
        && !columns.isEmpty()) return contract(b, a);
    Value left = matrices(a, batch, rows, depth);
    Value right = matrices(b, batch, depth, columns);
    Value product;
    if (depth.isEmpty()) product = left.multiply(right);
    else if (rows.isEmpty() && columns.isEmpty())
      product = left.as(type.widened()).multiply(right.transpose(0, 2, 1)).sum(2);
    else if (batch.isEmpty()) product = ProductOps.matmul(left.squeeze(0), right.squeeze(0));
    else product = ProductOps.matmul(left, right);
    List<Integer> result = join(batch, join(rows, columns));
    return new Term(product.as(type).reshape(labels.shape(result)), result);
  }

  private Value matrices(Term x, List<Integer> batch, List<Integer> rows, List<Integer> columns) {
    return x.inOrder(join(batch, join(rows, columns)))
        .reshape((long) size(batch), (long) size(rows), (long) size(columns));
  }

  private static List<Integer> join(List<Integer> first, List<Integer> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
