package dev.weft.bench.breadth;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.gnn.SparseTensor;
import dev.weft.gnn.SparseTensors;
import dev.weft.gnn.Structure;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The recipe of an input, from which breadth.py makes the same numbers. Element i is {@code low +
 * span * u + slope * i}, where u is a hash of i between 0 and 1.
 */
record Operand(
    ScalarType type, List<Long> shape, Form form, double low, double span, double slope) {
  enum Form {
    PLAIN,
    /** Every second column of a wider matrix. */
    STRIDED,
    TRANSPOSED,
    /** Symmetric matrices with a dominant diagonal. */
    DEFINITE,
    /** A square sparse matrix with rows of skewed lengths. The shape is its rows and entries. */
    GRAPH,
    /** The 5-point Poisson matrix. The shape is that of its grid. */
    POISSON
  }

  static Operand of(ScalarType type, long... shape) {
    return new Operand(type, LongStream.of(shape).boxed().toList(), Form.PLAIN, -1, 2, 0);
  }

  Operand as(ScalarType other) {
    return new Operand(other, shape, form, low, span, slope);
  }

  Operand as(Form other) {
    return new Operand(type, shape, other, low, span, slope);
  }

  Operand between(double from, double to) {
    return new Operand(type, shape, form, from, to - from, slope);
  }

  /** Ascending from 0 by a step, with up to {@code jitter} more. */
  Operand rising(double step, double jitter) {
    return new Operand(type, shape, form, 0, jitter, step);
  }

  boolean isSparse() {
    return form == Form.GRAPH || form == Form.POISSON;
  }

  Tensor dense(Device device, int salt) {
    long[] stored = shape.stream().mapToLong(Long::longValue).toArray();
    if (form == Form.STRIDED) stored[1] *= 2;
    if (form == Form.TRANSPOSED) stored = new long[] {stored[1], stored[0]};
    Tensor x = numbers(device, salt, stored);
    if (form == Form.DEFINITE) {
      long side = shape.getLast();
      Tensor diagonal = Tensors.identity(device, ScalarType.F64, side, side).multiply(2 * side);
      x = x.add(Shapes.swapAxes(x, -1, -2)).add(diagonal);
    }
    // Through f32, as PyTorch rounds to 16 bits.
    x = (type.isFloatingPoint() ? x.cast(ScalarType.F32) : x).cast(type).eval();
    return switch (form) {
      case STRIDED -> Tensor.of(x.array().slice(1, 0, stored[1], 2), type);
      case TRANSPOSED -> x.transpose();
      default -> x;
    };
  }

  SparseTensor sparse(Device device, int salt) {
    int rows = Math.toIntExact(shape.getFirst());
    if (form == Form.POISSON)
      return SparseTensors.of(CsrMatrix.of(device, DType.F64, HostMatrix.poisson2d(rows)));
    Operand unit = of(ScalarType.F64, shape.getLast()).between(0, 1);
    Tensor u = unit.dense(device, salt);
    return Structure.coalesce(
        SparseTensors.ofCoo(
            rows,
            rows,
            u.multiply(u.sqrt()).multiply(rows).cast(ScalarType.I32),
            unit.dense(device, salt + 8).multiply(rows).cast(ScalarType.I32),
            unit.dense(device, salt + 16).add(1).cast(type)));
  }

  private Tensor numbers(Device device, int salt, long[] extents) {
    F64Array numbers =
        F64Array.uninitialized(device, LongStream.of(extents).reduce(1, Math::multiplyExact));
    double first = low;
    double width = span;
    double step = slope;
    device.forEach(numbers.length(), i -> numbers.set(i, first + width * unit(i, salt) + step * i));
    return Tensor.of(numbers.reshape(extents));
  }

  static double unit(int index, int salt) {
    int h = (index + salt * 0x5bd1e99) * 0x61c88647;
    h = (h ^ h >>> 15) * 0x2c1b3c6d;
    h = (h ^ h >>> 12) * 0x297a2d39;
    return ((h ^ h >>> 15) >>> 8) * 0x1p-24;
  }

  /** As breadth.py reads it. */
  String recipe() {
    return type + " " + extents() + " " + form + " " + low + " " + span + " " + slope;
  }

  @Override
  public String toString() {
    String suffix = form == Form.PLAIN ? "" : " " + form.name().toLowerCase(Locale.ROOT);
    return type + " " + extents() + suffix;
  }

  String extents() {
    return shape.stream().map(String::valueOf).collect(Collectors.joining("x"));
  }
}
