package dev.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the scripts measured, and what they say about the peers that did not run. */
record Peers(List<Peer> times, List<String> notes) {
  static Peers none(String why) {
    return new Peers(List.of(), List.of("No peers ran, so there are no ratios: " + why));
  }

  /** Times the peers of the rows that lack them. */
  static Peers of(List<Row> rows, Device device, Path scripts) {
    Map<Boolean, List<String>> onCpu =
        rows.stream()
            .filter(row -> row.target() instanceof Target.Ratio && row.peers().isEmpty())
            .map(Row::workload)
            .collect(Collectors.partitioningBy(name -> name.startsWith("cpu-")));
    List<String> forGpus = onCpu.getOrDefault(false, List.of());
    Peers gpu =
        forGpus.isEmpty() || Suite.isGpu(device)
            ? run(scripts.resolve("peers.py"), device, forGpus)
            : none("they and the targets are for a GPU, and the sizes here suit a CPU");
    Peers cpu = run(scripts.resolve("cpu_peers.py"), device, onCpu.getOrDefault(true, List.of()));
    return new Peers(
        Stream.concat(gpu.times.stream(), cpu.times.stream()).toList(),
        Stream.concat(gpu.notes.stream(), cpu.notes.stream()).toList());
  }

  Row addTo(Row row) {
    if (!row.peers().isEmpty()) return row;
    return new Row(row.workload(), row.weft(), on(row.workload()), row.target(), row.limitMicros());
  }

  static Peers run(Path script, Device device, List<String> workloads) {
    if (workloads.isEmpty()) return new Peers(List.of(), List.of());
    List<String> command = new ArrayList<>(List.of("python3", script.toString()));
    command.addAll(workloads);
    ProcessBuilder python = new ProcessBuilder(command).redirectErrorStream(true);
    python.environment().put("WEFT_DEVICE", device.name());
    try {
      Process process = python.start();
      try (BufferedReader out = process.inputReader(UTF_8)) {
        return parse(out.readAllLines(), process.onExit().join().exitValue());
      }
    } catch (IOException e) {
      return none(String.valueOf(e.getMessage()));
    }
  }

  /** Lines that are neither rows nor comments are the libraries' own warnings. */
  static Peers parse(List<String> lines, int exitCode) {
    if (exitCode != 0)
      return none(
          "peers.py exited with " + exitCode + (lines.isEmpty() ? "" : ", " + lines.getLast()));
    List<Peer> times = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (String line : lines) {
      String[] fields = line.split("\t", -1);
      if (line.startsWith("# ")) {
        notes.add("Peers: " + line.substring(2));
      } else if (fields.length == 4 && fields[2].equals("failed")) {
        notes.add("The peer " + fields[1] + " failed on " + fields[0] + ": " + fields[3]);
      } else if (fields.length == 4) {
        times.add(new Peer(fields[0], fields[1], Double.parseDouble(fields[2])));
      }
    }
    return new Peers(times, notes);
  }

  List<Peer> on(String workload) {
    return times.stream().filter(peer -> peer.workload().equals(workload)).toList();
  }
}
