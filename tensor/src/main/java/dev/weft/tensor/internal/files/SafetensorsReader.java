package dev.weft.tensor.internal.files;

import static dev.weft.tensor.internal.files.TensorFiles.named;
import static dev.weft.tensor.internal.files.TensorFiles.printable;

import dev.weft.Device;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.files.SafetensorsHeader.Entry;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The mapped files of a checkpoint, whose headers have all been checked. */
public final class SafetensorsReader implements AutoCloseable {
  private record Stored(Path file, Entry entry, MemorySegment bytes) {}

  private final Arena arena = Arena.ofShared();
  private final Map<String, Stored> tensors = new TreeMap<>();
  private final Map<String, String> metadata = new TreeMap<>();
  private final Path path;

  public SafetensorsReader(Path given) throws IOException {
    path = Files.isDirectory(given) ? inFolder(given) : given;
    try {
      if (path.toString().toLowerCase(Locale.ROOT).endsWith(".json")) addShards();
      else add(path, _ -> true);
    } catch (IOException | RuntimeException e) {
      arena.close();
      throw e;
    }
  }

  private static Path inFolder(Path folder) throws IOException {
    Path whole = folder.resolve("model.safetensors");
    Path index = folder.resolve("model.safetensors.index.json");
    if (Files.exists(whole) == Files.exists(index))
      throw new IOException(
          "%s: it must have either %s or %s. Name the file to read"
              .formatted(folder, whole.getFileName(), index.getFileName()));
    return Files.exists(whole) ? whole : index;
  }

  private void addShards() throws IOException {
    Map<String, String> places = weightMap(path);
    for (String shard : new LinkedHashSet<>(places.values())) {
      if (!isBeside(shard))
        throw new IOException(path + ": its shard '" + printable(shard) + "' is no file beside it");
      add(path.resolveSibling(shard), name -> shard.equals(places.get(name)));
    }
    for (Map.Entry<String, String> place : places.entrySet()) {
      if (!tensors.containsKey(place.getKey()))
        throw new IOException(
            "%s: the tensor '%s' is not in its shard '%s'"
                .formatted(path, printable(place.getKey()), printable(place.getValue())));
    }
  }

  /** An index must not lead to other folders. Links may, as those of Hugging Face's cache do. */
  private boolean isBeside(String shard) {
    try {
      return shard.matches("[^/\\\\:]+") && Files.isRegularFile(path.resolveSibling(shard));
    } catch (InvalidPathException _) {
      return false;
    }
  }

  /** The name of each tensor's shard. */
  static Map<String, String> weightMap(Path index) throws IOException {
    Map<String, String> places = new LinkedHashMap<>();
    try (Arena arena = Arena.ofConfined()) {
      StrictJson.read(
          map(index, arena),
          (json, key) -> {
            if (key.equals("weight_map")) places.putAll(json.strings());
            else json.skip();
          });
      if (places.isEmpty()) throw new IOException("it lists no tensors under weight_map");
      return places;
    } catch (IOException e) {
      throw named(index.toString(), e);
    }
  }

  private void add(Path file, Predicate<String> wanted) throws IOException {
    try {
      SafetensorsHeader header = SafetensorsHeader.read(map(file, arena));
      header.metadata().forEach(metadata::putIfAbsent);
      for (Entry entry : header.entries()) {
        MemorySegment bytes = header.data().asSlice(entry.offsets[0], entry.bytes());
        if (wanted.test(entry.name)) tensors.put(entry.name, new Stored(file, entry, bytes));
      }
    } catch (IOException e) {
      throw named(file.toString(), e);
    }
  }

  private static MemorySegment map(Path file, Arena arena) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file))
      throw new IOException("it is not a regular file, so it cannot be mapped");
    try (FileChannel channel = FileChannel.open(file)) {
      return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
    }
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(tensors.keySet());
  }

  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(metadata);
  }

  public long[] shape(String name) {
    return find(name).entry.shape.clone();
  }

  public ElementType type(String name) throws IOException {
    Stored stored = find(name);
    ElementType type = stored.entry.type();
    if (type != null) return type;
    String lacking = "is of " + printable(stored.entry.dtype) + ", a type that Weft lacks";
    throw named(stored.file.toString(), stored.entry.fault(lacking));
  }

  public Value read(Device device, String name) throws IOException {
    if (!arena.scope().isAlive()) throw new IllegalStateException(path + " has been closed");
    MemorySegment bytes = find(name).bytes;
    return Results.computed(device, type(name), shape(name), result -> result.copyFrom(bytes));
  }

  private Stored find(String name) {
    Stored stored = tensors.get(name);
    if (stored == null) throw new IllegalArgumentException(path + " has no tensor '" + name + "'");
    return stored;
  }

  @Override
  public synchronized void close() {
    if (arena.scope().isAlive()) arena.close();
  }
}
