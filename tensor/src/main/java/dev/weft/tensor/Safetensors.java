package dev.weft.tensor;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.tensor.internal.files.SafetensorsReader;
import dev.weft.tensor.internal.files.SafetensorsWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * An open checkpoint of named tensors in the safetensors format: one file, or shards with an index.
 *
 * {@snippet :
 * try (Safetensors checkpoint = Safetensors.open(Path.of("model.safetensors"))) {
 *   Tensor embedding = checkpoint.read(device, "embed_tokens.weight");
 * }
 * }
 *
 * <p>The files are mapped until {@link #close}, and must not be changed in place meanwhile. Any
 * thread may read. Each {@link IOException} names the file and the fault.
 */
public final class Safetensors implements AutoCloseable {
  private final SafetensorsReader reader;

  private Safetensors(SafetensorsReader reader) {
    this.reader = reader;
  }

  /**
   * Maps a checkpoint and checks all its headers. It reads no elements.
   *
   * @param path a safetensors file, an index whose name ends in {@code .json}, or a folder with
   *     either {@code model.safetensors} or {@code model.safetensors.index.json}
   */
  public static Safetensors open(Path path) throws IOException {
    return new Safetensors(new SafetensorsReader(path));
  }

  /**
   * The tensors' names, sorted. Other methods throw {@link IllegalArgumentException} for others.
   */
  public Set<String> names() {
    return reader.names();
  }

  /** The file's strings, or those of all shards. Where shards disagree, the first counts. */
  public Map<String, String> metadata() {
    return reader.metadata();
  }

  /** A tensor's shape. */
  public long[] shape(String name) {
    return reader.shape(name);
  }

  /**
   * A tensor's type.
   *
   * @throws IOException if Weft lacks it, as it does floats of 8 bits and fewer
   */
  public ScalarType type(String name) throws IOException {
    return ScalarType.of(reader.type(name));
  }

  /**
   * Copies a tensor to a device. It belongs to the caller's scope, and does not need the file.
   *
   * @throws IOException if Weft lacks its type
   * @throws IllegalStateException if the checkpoint is closed
   */
  public Tensor read(Device device, String name) throws IOException {
    return new Tensor(reader.read(device, name));
  }

  /** Like {@link #read}, for all tensors in the order of their names. A failure leaves none. */
  public Map<String, Tensor> readAll(Device device) throws IOException {
    for (String name : names()) type(name);
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    try (var _ = Scope.open()) {
      for (String name : names()) tensors.put(name, read(device, name));
      tensors.values().forEach(Tensor::keep);
    }
    return Collections.unmodifiableMap(tensors);
  }

  /** Unmaps the files. Tensors that were read stay open. */
  @Override
  public void close() {
    reader.close();
  }

  /**
   * Writes one file, which replaces an old one only once it is whole. It waits for the device.
   *
   * @throws IllegalArgumentException for complex128, which the format lacks, or a tensor named
   *     {@code __metadata__}
   */
  public static void write(Path file, Map<String, Tensor> tensors, Map<String, String> metadata)
      throws IOException {
    SafetensorsWriter.write(file, NumpyFiles.values(tensors), metadata);
  }

  /**
   * Like {@link #write}, for shards that each have the metadata, and their index. A checkpoint that
   * is there stays whole until the new index replaces its own, and its shards are deleted then.
   *
   * @param index a name that ends in {@code .safetensors.index.json}. The shards go beside it
   * @param tensors at least one. They fill the shards in the map's order
   * @param shardBytes the most bytes of elements in a shard. A larger tensor gets one to itself
   */
  public static void writeSharded(
      Path index, Map<String, Tensor> tensors, Map<String, String> metadata, long shardBytes)
      throws IOException {
    SafetensorsWriter.writeSharded(index, NumpyFiles.values(tensors), metadata, shardBytes);
  }
}
