package dev.weft.tensor.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.GsonBuilder;
import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Writes safetensors files, and checkpoints of several. */
public final class SafetensorsWriter {
  private static final String INDEX = ".safetensors.index.json";

  private SafetensorsWriter() {}

  public static void write(Path file, Map<String, Value> tensors, Map<String, String> metadata)
      throws IOException {
    // The widest types come first, so that every element is aligned.
    List<Map.Entry<String, Value>> ordered = new ArrayList<>(new TreeMap<>(tensors).entrySet());
    ordered.sort(Comparator.comparingInt(tensor -> -tensor.getValue().type().bytes()));
    byte[] header = SafetensorsHeader.of(ordered, metadata);
    TensorFiles.replace(
        file,
        out -> {
          out.write(header);
          for (Map.Entry<String, Value> tensor : ordered) {
            Value x = tensor.getValue();
            try (var _ = Scope.open()) {
              // Other readers take only 1 for true.
              TensorFiles.writeElements(x.type() == ElementType.BOOL ? x.notEqualTo(0) : x, out);
            }
          }
        });
  }

  /** No shard is overwritten, so replacing the index switches from one checkpoint to the next. */
  public static void writeSharded(
      Path index, Map<String, Value> tensors, Map<String, String> metadata, long shardBytes)
      throws IOException {
    String name = String.valueOf(index.getFileName());
    if (!name.endsWith(INDEX))
      throw new IllegalArgumentException("The name of " + index + " must end in " + INDEX);
    if (tensors.isEmpty() || shardBytes < 1)
      throw new IllegalArgumentException("Shards need at least one tensor, and a positive size");
    String stem = name.substring(0, name.length() - INDEX.length());
    Set<String> old =
        Files.exists(index) ? Set.copyOf(SafetensorsReader.weightMap(index).values()) : Set.of();
    List<Map<String, Value>> shards = split(tensors, shardBytes);
    List<String> names = names(stem, shards.size());
    for (int n = 1;
        names.stream().anyMatch(s -> old.contains(s) || Files.exists(index.resolveSibling(s)));
        n++) names = names(stem + "." + n, shards.size());
    try {
      Map<String, String> places = new TreeMap<>();
      for (int i = 0; i < shards.size(); i++) {
        write(index.resolveSibling(names.get(i)), shards.get(i), metadata);
        for (String tensor : shards.get(i).keySet()) places.put(tensor, names.get(i));
      }
      long total = tensors.values().stream().mapToLong(SafetensorsHeader::bytes).sum();
      var contents =
          new TreeMap<>(Map.of("metadata", Map.of("total_size", total), "weight_map", places));
      String json = new GsonBuilder().setPrettyPrinting().create().toJson(contents) + "\n";
      TensorFiles.replace(index, out -> out.write(json.getBytes(UTF_8)));
    } catch (IOException | RuntimeException e) {
      names.forEach(shard -> discard(index, shard));
      throw e;
    }
    String own = Pattern.quote(stem) + "(\\.\\d+)?-\\d+-of-\\d+\\.safetensors";
    old.stream().filter(shard -> shard.matches(own)).forEach(shard -> discard(index, shard));
  }

  private static List<Map<String, Value>> split(Map<String, Value> tensors, long shardBytes) {
    List<Map<String, Value>> shards = new ArrayList<>();
    long room = -1;
    for (Map.Entry<String, Value> tensor : tensors.entrySet()) {
      long bytes = SafetensorsHeader.bytes(tensor.getValue());
      if (bytes > room) {
        shards.add(new LinkedHashMap<>());
        room = shardBytes;
      }
      shards.getLast().put(tensor.getKey(), tensor.getValue());
      room -= bytes;
    }
    return shards;
  }

  private static List<String> names(String stem, int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(i -> String.format(Locale.ROOT, "%s-%05d-of-%05d.safetensors", stem, i, count))
        .toList();
  }

  /** A shard that no index names does no harm if it stays. */
  private static void discard(Path index, String shard) {
    boolean _ = index.resolveSibling(shard).toFile().delete();
  }
}
