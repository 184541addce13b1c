package dev.weft;

import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.lang.Transparent;
import java.lang.foreign.MemorySegment;

/** The types that Java computes with as {@code float}. */
@Transparent
final class FloatType extends PrimitiveType<Float> {
  /** How a {@code float} is stored. */
  enum Format {
    HALF,
    BFLOAT16,
    SINGLE;

    int encode(float value) {
      if (this == HALF) return Float.floatToFloat16(value);
      int bits = Float.floatToRawIntBits(value);
      if (this == SINGLE) return bits;
      // The compiler knows this form, and gives it to GPUs as one instruction.
      int rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
      return Float.isNaN(value) ? 0x7FC0 : rounded;
    }

    float decode(int bits) {
      return this == HALF
          ? Float.float16ToFloat((short) bits)
          : Float.intBitsToFloat(this == BFLOAT16 ? bits << 16 : bits);
    }

    MemorySegment encodeAll(float[] values) {
      Intrinsics.hostOnly();
      short[] bits = new short[values.length];
      for (int i = 0; i < bits.length; i++) bits[i] = (short) encode(values[i]);
      return MemorySegment.ofArray(bits);
    }

    float[] decodeAll(TypedArray<Float, ?> array) {
      short[] bits = new short[array.javaLength()];
      array.copyInto(MemorySegment.ofArray(bits));
      float[] values = new float[bits.length];
      for (int i = 0; i < bits.length; i++) values[i] = decode(bits[i]);
      return values;
    }
  }

  private final Format format;

  FloatType(String name, Format format) {
    super(name, format == Format.SINGLE ? Element.F32 : Element.I16);
    this.format = format;
  }

  private float round(float value) {
    return format.decode(format.encode(value));
  }

  @Override
  public boolean isFloatingPoint() {
    return true;
  }

  @Override
  public DType<?> accumulator() {
    return F32;
  }

  @Override
  public Float add(Float a, Float b) {
    return round(a + b);
  }

  @Override
  public Float subtract(Float a, Float b) {
    return round(a - b);
  }

  @Override
  public Float multiply(Float a, Float b) {
    return round(a * b);
  }

  @Override
  public Float multiplyAdd(Float a, Float b, Float c) {
    return round(Math.fma(a, b, c));
  }

  @Override
  public boolean isFinite(Float value) {
    return Float.isFinite(value);
  }

  @Override
  public Float divide(Float a, Float b) {
    return round(a / b);
  }

  @Override
  public Float min(Float a, Float b) {
    return round(Math.min(a, b));
  }

  @Override
  public Float max(Float a, Float b) {
    return round(Math.max(a, b));
  }

  @Override
  public boolean lessThan(Float a, Float b) {
    return a < b;
  }

  @Override
  public Float fromLong(long value) {
    return round((float) value);
  }

  @Override
  public Float fromDouble(double value) {
    return round((float) value);
  }

  @Override
  public long toLong(Float value) {
    return value.longValue();
  }

  @Override
  public double toDouble(Float value) {
    return value;
  }

  @Override
  long toWord(Float value) {
    return format.encode(value);
  }

  @Override
  Float fromWord(long word) {
    return format.decode((int) word);
  }

  @Override
  DeviceArray<Float> array(Memory memory, Layout layout, Reach reach) {
    if (format == Format.HALF) return new F16Array(memory, layout, reach);
    return format == Format.BFLOAT16
        ? new BF16Array(memory, layout, reach)
        : new F32Array(memory, layout, reach);
  }
}
