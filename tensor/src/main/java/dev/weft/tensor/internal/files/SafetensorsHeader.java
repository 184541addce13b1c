package dev.weft.tensor.internal.files;

import static dev.weft.tensor.internal.files.TensorFiles.printable;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Value;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The start of a safetensors file: a length of 8 bytes, and that much JSON.
 *
 * @param entries in the order of their elements, which fill {@code data} without gaps
 */
record SafetensorsHeader(List<Entry> entries, Map<String, String> metadata, MemorySegment data) {
  private static final String METADATA = "__metadata__";
  private static final long GIT_LFS = ByteBuffer.wrap("version ".getBytes(UTF_8)).getLong();

  /** One tensor's description. Its parts come in any order. */
  static final class Entry {
    final String name;
    String dtype = "";
    long[] shape = {-1};
    long[] offsets = {};

    private Entry(String name, StrictJson json) throws IOException {
      this.name = name;
      json.object(
          (_, key) -> {
            switch (key) {
              case "dtype" -> dtype = json.string();
              case "shape" -> shape = json.counts();
              case "data_offsets" -> offsets = json.counts();
              default -> json.skip();
            }
          });
      if (dtype.isEmpty() || (shape.length > 0 && shape[0] < 0) || offsets.length != 2)
        throw fault("needs a dtype, a shape and two data_offsets");
      try {
        Extents.checked(shape);
      } catch (IllegalArgumentException e) {
        throw fault("is too large. " + e.getMessage());
      }
      ElementType type = type();
      if (bytes() < 0 || (type != null && bytes() != Extents.size(shape) * type.bytes()))
        throw fault(
            "has %d elements of %s in %d bytes"
                .formatted(Extents.size(shape), printable(dtype), bytes()));
    }

    /** Null for a type that Weft lacks, which must not keep the other tensors from being read. */
    @Nullable ElementType type() {
      return Arrays.stream(ElementType.values())
          .filter(type -> dtype.equals(dtype(type)))
          .findAny()
          .orElse(null);
    }

    long bytes() {
      return offsets[1] - offsets[0];
    }

    IOException fault(String what) {
      return new IOException("the tensor '" + printable(name) + "' " + what);
    }
  }

  static SafetensorsHeader read(MemorySegment file) throws IOException {
    long rest = file.byteSize() - Long.BYTES;
    if (rest < 0) throw new IOException("it is too short for a safetensors file");
    long start = file.asSlice(0, Long.BYTES).asByteBuffer().getLong();
    if (start == GIT_LFS)
      throw new IOException("it is only a Git LFS pointer. Fetch the file with git lfs pull");
    long length = Long.reverseBytes(start);
    if (length < 0 || length > rest)
      throw new IOException(
          "it is cut short, or is no safetensors file: it ends before a header of %s bytes"
              .formatted(Long.toUnsignedString(length)));
    List<Entry> entries = new ArrayList<>();
    Map<String, String> metadata = new LinkedHashMap<>();
    StrictJson.read(
        file.asSlice(Long.BYTES, length),
        (json, key) -> {
          if (key.equals(METADATA)) metadata.putAll(json.strings());
          else entries.add(new Entry(key, json));
        });
    entries.sort(Comparator.comparing(entry -> entry.offsets, Arrays::compare));
    long end = 0;
    for (Entry entry : entries) {
      if (entry.offsets[0] != end)
        throw entry.fault(entry.offsets[0] < end ? "overlaps another" : "has a gap before it");
      end = entry.offsets[1];
    }
    if (end != rest - length)
      throw new IOException(
          "%s: its header promises %d bytes of elements, and it has %d"
              .formatted(
                  end > rest - length ? "it is cut short" : "it is too long", end, rest - length));
    return new SafetensorsHeader(entries, metadata, file.asSlice(Long.BYTES + length));
  }

  /** For tensors whose elements follow in this order, from a multiple of 8 bytes. */
  static byte[] of(List<Map.Entry<String, Value>> tensors, Map<String, String> metadata) {
    Gson gson = new Gson();
    JsonObject header = new JsonObject();
    if (!metadata.isEmpty())
      header.add(METADATA, gson.toJsonTree(new TreeMap<>(Map.copyOf(metadata))));
    long end = 0;
    for (Map.Entry<String, Value> tensor : tensors) {
      Value x = tensor.getValue();
      String dtype = dtype(x.type());
      if (tensor.getKey().equals(METADATA))
        throw new IllegalArgumentException("No tensor can be named " + METADATA);
      if (dtype == null)
        throw new IllegalArgumentException(
            "safetensors has no %s. Cast '%s', or write its two parts"
                .formatted(x.type(), tensor.getKey()));
      JsonObject entry = new JsonObject();
      entry.addProperty("dtype", dtype);
      entry.add("shape", gson.toJsonTree(x.shape()));
      entry.add("data_offsets", gson.toJsonTree(new long[] {end, end + bytes(x)}));
      header.add(tensor.getKey(), entry);
      end += bytes(x);
    }
    String text = header.toString();
    byte[] json = text.getBytes(UTF_8);
    if (json.length > StrictJson.MAX_BYTES || !UTF_8.newEncoder().canEncode(text))
      throw new IllegalArgumentException("Names and metadata must be Unicode, of 100 MB at most");
    int padding = -json.length & (Long.BYTES - 1);
    return ByteBuffer.allocate(Long.BYTES + json.length + padding)
        .order(LITTLE_ENDIAN)
        .putLong((long) json.length + padding)
        .put(json)
        .put(" ".repeat(padding).getBytes(UTF_8))
        .array();
  }

  static long bytes(Value x) {
    return x.size() * x.type().bytes();
  }

  private static @Nullable String dtype(ElementType type) {
    return switch (type) {
      case COMPLEX64 -> "C64";
      case COMPLEX128 -> null;
      default -> type.name();
    };
  }
}
