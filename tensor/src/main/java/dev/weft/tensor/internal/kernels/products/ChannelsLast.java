package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;

/**
 * Repacks {@code [planes, channels, axes...]} as {@code [planes, axes..., channels]}, with zeros
 * around the axes and after the channels.
 *
 * <p>A thread takes a band of one pixel's channels, or shares it with a neighbour: a pair's runs
 * then fill the 32 bytes that memory is written in. The threads are {@code [plane, band, axes...,
 * pair]}, so that they read along the last axis.
 *
 * <p>It can also fold the windows along the last axis into the channels. A pixel then has each
 * channel's taps side by side.
 */
@Unchecked
public final class ChannelsLast {
  /** The windows along the last axis that become channels. */
  public record Fold(int taps, int stride, int dilation) {
    public static final Fold NONE = new Fold(1, 1, 1);
  }

  private record Axis(IndexMap coordinate, int padding, int extent) {}

  private final Const<Integer> run;
  private final Const<Integer> pair;
  private final Const<Integer> runs;
  private final Const<Boolean> pads;
  private final Const<Integer> taps;
  private final int stride;
  private final int dilation;
  private final int channels;
  private final int area;
  private final long[] threads;
  private final Axis[] axes;
  private final IndexMap sources;
  private final IndexMap firstChannels;
  private final IndexMap targets;

  /** Between two shapes, with these zeros before each axis. A negative number cuts its start. */
  public ChannelsLast(long[] from, long[] to, int[] paddings, Fold folded) {
    int last = to.length - 1;
    taps = Const.of(folded.taps);
    stride = folded.stride;
    dilation = folded.dilation;
    channels = (int) from[1] * folded.taps;
    area = (int) Extents.size(from, 2, from.length);
    pads = Const.of(to[last] > channels);
    run = Const.of((int) Long.lowestOneBit(to[last] | 8));
    pair = Const.of((int) Long.lowestOneBit(to[last] / run.get() | 2));
    runs = Const.of((int) Long.lowestOneBit(to[last] / run.get() / pair.get() | 2));
    long band = (long) run.get() * pair.get() * runs.get();
    threads = Extents.splice(Extents.with(to, last, pair.get()), 1, 1, to[last] / band);
    long[] none = new long[threads.length];
    axes = new Axis[paddings.length];
    for (int i = 0; i < axes.length; i++)
      axes[i] = new Axis(IndexMap.coordinate(threads, 2 + i), paddings[i], (int) from[2 + i]);
    sources = map(Extents.with(none, 0, from[1] * area));
    firstChannels = map(Extents.with(Extents.with(none, 1, band), last + 1, run.get()));
    long[] strides = Extents.with(Strided.dense(to).strides(), last, run.get());
    targets = map(Extents.splice(strides, 1, 1, band));
  }

  private IndexMap map(long[] strides) {
    return new IndexMap(new Strided(threads, strides, 0));
  }

  public void store(Program input, DeviceArray<Object> output) {
    output.device().forEachLong(Extents.size(threads), i -> move(input, output, i));
  }

  private void move(Program input, DeviceArray<Object> output, long thread) {
    boolean inside = true;
    int pixel = 0;
    for (int i = 0; i < axes.length - 1; i++) {
      Kernels.unroll();
      Axis axis = axes[i];
      int at = (int) axis.coordinate.position(thread) - axis.padding;
      inside &= at >= 0 && at < axis.extent;
      pixel = pixel * axis.extent + at;
    }
    Axis last = axes[axes.length - 1];
    int start = (int) last.coordinate.position(thread) * stride - last.padding;
    long source = sources.position(thread);
    int first = (int) firstChannels.position(thread);
    Object[] values = new Object[runs.get() * run.get()];
    for (int i = 0; i < values.length; i++) {
      Kernels.unroll();
      int channel = first + offset(i);
      int read = pads.get() ? Math.min(channel, channels - 1) : channel;
      int at = start + Integer.remainderUnsigned(read, taps.get()) * dilation;
      boolean present = inside && at >= 0 && at < last.extent;
      // Clamping in place of a branch lets all the loads start together.
      long plane = (long) Integer.divideUnsigned(read, taps.get()) * area;
      Object value = input.at(source + (present ? pixel * last.extent + at : 0) + plane);
      values[i] = present && read == channel ? value : output.type().zero();
    }
    long target = targets.position(thread) & -run.get();
    for (int i = 0; i < values.length; i++) {
      Kernels.unroll();
      output.withKnownAlignment().store(target + offset(i), values[i]);
    }
  }

  private int offset(int i) {
    return i / run.get() * run.get() * pair.get() + i % run.get();
  }
}
