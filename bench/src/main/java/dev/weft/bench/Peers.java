package dev.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What peers.py measured, and what it says about the peers that did not run. */
record Peers(List<Peer> times, List<String> notes) {
  static Peers none(String why) {
    return new Peers(List.of(), List.of("No peers ran, so there are no ratios: " + why));
  }

  static Peers run(Path script, Device device, List<String> workloads) {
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
