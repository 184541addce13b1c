package dev.weft.tensor.internal.linalg;

import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The subscripts of an einsum, as a label for each axis. A letter is its own label, and the axes of
 * an ellipsis count up to -1, so that they line up at their ends.
 *
 * @param extents of each label, after broadcasting
 */
record EinsumLabels(List<List<Integer>> inputs, List<Integer> output, Map<Integer, Long> extents) {
  private static final String ELLIPSIS = "...";
  private static final Pattern TERM = Pattern.compile("[a-zA-Z]*(\\.\\.\\.)?[a-zA-Z]*");

  static EinsumLabels parse(String subscripts, Value[] operands) {
    Function<String, IllegalArgumentException> refusal =
        problem -> Checks.mismatch("In \"" + subscripts + "\", " + problem, operands);
    String[] sides = subscripts.replace(" ", "").split("->", 2);
    String[] terms = sides[0].split(",", -1);
    if (!Stream.concat(Stream.of(terms), Stream.of(sides).skip(1))
        .allMatch(TERM.asMatchPredicate()))
      throw refusal.apply("a term has something other than letters and one ellipsis");
    if (terms.length != operands.length)
      throw refusal.apply("the number of terms is " + terms.length);

    List<List<Integer>> inputs = new ArrayList<>();
    Map<Integer, Long> extents = new TreeMap<>();
    for (int i = 0; i < terms.length; i++) {
      Value x = operands[i];
      Checks.requireSameDevice(operands[0], x);
      List<Integer> labels = labels(terms[i], x.rank() - terms[i].replace(ELLIPSIS, "").length());
      if (labels.size() != x.rank())
        throw refusal.apply("the term \"" + terms[i] + "\" does not fit " + x.signature());
      for (int axis = 0; axis < x.rank(); axis++) {
        int label = labels.get(axis);
        long extent = x.extent(axis);
        long known = extents.getOrDefault(label, 1L);
        if (extent != x.extent(labels.indexOf(label))
            || (extent != known && extent != 1 && known != 1))
          throw refusal.apply("the axes of " + name(label) + " differ in length");
        extents.put(label, extent == 1 ? known : extent);
      }
      inputs.add(labels);
    }

    List<Integer> all = inputs.stream().flatMap(List::stream).toList();
    List<Integer> output =
        sides.length == 2
            ? labels(sides[1], (int) extents.keySet().stream().filter(label -> label < 0).count())
            : extents.keySet().stream()
                .filter(label -> label < 0 || Collections.frequency(all, label) == 1)
                .toList();
    for (int label : output) {
      if (!all.contains(label)) throw refusal.apply("no operand has " + name(label));
      if (Collections.frequency(output, label) > 1)
        throw refusal.apply("the result has " + name(label) + " twice");
    }
    return new EinsumLabels(inputs, output, extents);
  }

  long[] shape(List<Integer> labels) {
    return labels.stream().mapToLong(label -> Objects.requireNonNull(extents.get(label))).toArray();
  }

  private static List<Integer> labels(String term, int unnamed) {
    return term.replace(ELLIPSIS, ".")
        .chars()
        .flatMap(c -> c == '.' ? IntStream.range(-unnamed, 0) : IntStream.of(c))
        .boxed()
        .toList();
  }

  private static String name(int label) {
    return label < 0 ? "the ellipsis" : "'" + (char) label + "'";
  }
}
