package dev.weft.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.junit.jupiter.api.function.Executable;
import scala.Tuple2;

/** The one Spark context that a JVM can have. Spark stops it when the JVM ends. */
final class TestSpark {
  static final int EXECUTORS = 2;

  /** What each executor offers as GPUs. No machine has the last one. */
  static final List<String> ADDRESSES = List.of("sim:wave32", "sim:wave64", "999");

  static final int SLOTS = EXECUTORS * ADDRESSES.size();

  private static JavaSparkContext cluster;

  private TestSpark() {}

  /** Its executors are processes with only Spark on their class path, as after spark-submit. */
  static JavaSparkContext cluster() {
    if (cluster == null) {
      cluster = new JavaSparkContext(clusterSettings());
      awaitExecutors();
    }
    return cluster;
  }

  /** A context inside this JVM, for the caller to close. */
  static JavaSparkContext local(Map<String, String> more) {
    if (cluster != null) cluster.close();
    cluster = null;
    SparkConf settings = settings().setMaster("local[2]");
    more.forEach(settings::set);
    return new JavaSparkContext(settings);
  }

  /** A value from each executor, by its process id. */
  static <T> Map<Long, T> onEachExecutor(Function0<T> probe) {
    awaitExecutors();
    // Spark deals tasks out in turn, but a failed job's tasks may still fill an executor.
    Map<Long, T> found = new HashMap<>();
    await(
        () -> {
          found.putAll(
              cluster()
                  .parallelize(Collections.nCopies(SLOTS, 0), SLOTS)
                  .mapToPair(_ -> new Tuple2<>(ProcessHandle.current().pid(), probe.call()))
                  .collectAsMap());
          return found.size() >= EXECUTORS;
        });
    assertEquals(EXECUTORS, found.size());
    return found;
  }

  static void assertExecutorsHold(long bytes) {
    assertEquals(Set.of(bytes), usedBytes());
  }

  /** Closing a broadcast does not wait for the executors. */
  static void awaitFreedBroadcasts() {
    await(() -> usedBytes().equals(Set.of(0L)));
  }

  static void assertFails(String words, Executable action) {
    String message = String.valueOf(assertThrows(Exception.class, action).getMessage());
    assertTrue(message.contains(words), message);
  }

  /** The tests' time limit ends it by an interrupt. */
  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      if (Thread.interrupted()) throw new AssertionError("What was awaited did not happen");
    }
  }

  private static Set<Long> usedBytes() {
    return Set.copyOf(onEachExecutor(() -> Device.of("cpu").memory().usedBytes()).values());
  }

  private static void awaitExecutors() {
    await(() -> cluster().sc().getExecutorIds().size() == EXECUTORS);
  }

  private static SparkConf settings() {
    // Spark's master and workers take their address from nowhere else.
    assertEquals("127.0.0.1", System.getenv("SPARK_LOCAL_IP"), "SPARK_LOCAL_IP");
    return new SparkConf().setAppName("test").set("spark.ui.enabled", "false");
  }

  private static SparkConf clusterSettings() {
    try {
      Path folder = Files.createTempDirectory(Path.of(System.getenv("SPARK_HOME")), "run");
      String offer = ADDRESSES.stream().collect(Collectors.joining("\",\"", "[\"", "\"]"));
      Path resources =
          Files.writeString(
              folder.resolve("resources.json"),
              """
              [{"id": {"componentName": "spark.worker", "resourceName": "gpu"}, "addresses": %s}]
              """
                  .formatted(offer));
      String gpus = Integer.toString(ADDRESSES.size());
      return settings()
          .setMaster("local-cluster[%s,%s,1024]".formatted(EXECUTORS, gpus))
          .setJars(
              Stream.of(Device.class, TaskDevice.class, TestSpark.class, Executable.class)
                  .map(member -> jar(member, folder))
                  .toArray(String[]::new))
          .set("spark.worker.resourcesFile", resources.toString())
          .set("spark.worker.resource.gpu.amount", gpus)
          .set("spark.executor.resource.gpu.amount", gpus)
          .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
          .set("spark.locality.wait", "0");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String jar(Class<?> member, Path folder) {
    Path code =
        Path.of(URI.create(member.getProtectionDomain().getCodeSource().getLocation().toString()));
    if (!Files.isDirectory(code)) return code.toString();
    String jar = folder.resolve(member.getSimpleName() + ".jar").toString();
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    assertEquals(0, tool.run(System.out, System.err, "cf", jar, "-C", code.toString(), "dev"));
    return jar;
  }
}
