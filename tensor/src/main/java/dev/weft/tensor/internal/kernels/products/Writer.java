package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes runs of neighbouring elements of a product to its {@link Output}, inside a kernel. */
@Unchecked
final class Writer {
  private record Limit(IndexMap coordinate, long extent) {}

  private final Output output;
  private final Const<Integer> run;
  private final int pitch;
  private final IndexMap columns;
  private final Limit[] limits;
  private final @Nullable Program epilogue;

  /** For matrices with this many columns, in runs of at most a power of two. */
  Writer(Output output, long count, int longestRun) {
    Output.Placement placement =
        output.placement() != null
            ? output.placement()
            : new Output.Placement(count, Strided.line(count, 1), new long[] {count});
    long[] shape = placement.columns().shape();
    long[] kept = placement.kept();
    int last = shape.length - 1;
    this.output = output;
    run = Const.of((int) Long.lowestOneBit(longestRun | shape[last] | kept[last]));
    pitch = Math.toIntExact(placement.pitch());
    columns = new IndexMap(placement.columns());
    limits =
        IntStream.range(0, shape.length)
            .filter(axis -> kept[axis] < shape[axis])
            .mapToObj(axis -> new Limit(IndexMap.coordinate(shape, axis), kept[axis]))
            .toArray(Limit[]::new);
    epilogue = output.epilogue() == null ? null : output.epilogue().program().inRuns(run());
  }

  int run() {
    return run.get();
  }

  /** The epilogue sees the product as if it had been stored, so fusion changes no result. */
  Object rounded(Object sum) {
    return output.type().convert(output.type().widened(), sum);
  }

  /** Stores one run of rounded values, in a row that is counted through all matrices. */
  void store(long row, int column, Object... values) {
    if (keeps(column)) storeBelow(position(row, column), 0, values);
  }

  boolean keeps(int column) {
    boolean kept = true;
    for (Limit limit : limits) kept &= limit.coordinate.position(column) < limit.extent;
    return kept;
  }

  long position(long row, int column) {
    return row * pitch + columns.position(column);
  }

  /** Likewise, so many rows below the position of a column that is kept. */
  void storeBelow(long position, int rows, Object... values) {
    // The mask changes nothing, but shows the compiler that loads and stores can merge.
    long first = (position + Integer.toUnsignedLong(rows) * Integer.toUnsignedLong(pitch)) & -run();
    Object[][] results = epilogue == null ? null : epilogue.after(first, values);
    for (int i = 0; output.products() != null && i < run(); i++) {
      Kernels.unroll();
      output.products().withKnownAlignment().store(first + i, values[i]);
    }
    for (int i = 0; results != null && output.epilogue() != null && i < run(); i++) {
      Kernels.unroll();
      output.epilogue().results().withKnownAlignment().store(first + i, results[i][0]);
    }
  }
}
