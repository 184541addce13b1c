package dev.weft.bench.breadth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.bench.peers.Peer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The answers of breadth.py. A line has the request, the peer, and either microseconds and a sample
 * or "failed" and why. Lines that start with # are notes.
 */
final class PeerTimes {
  record Answer(Peer peer, Sample sample) {}

  private final List<String> lines = new ArrayList<>();
  private final Consumer<String> notes;

  PeerTimes(Consumer<String> notes) {
    this.notes = notes;
  }

  void read(Path file, List<Case> cases) throws IOException {
    Files.readAllLines(file).forEach(this::add);
    int found = cases.size() - missing(cases).size();
    notes.accept("The peers' times of " + found + " cases come from " + file + ", not this run");
  }

  void write(Path file) throws IOException {
    Files.write(file, lines);
  }

  /** Runs the script for those cases that have no answer yet. */
  void complete(List<Case> cases, Device device, List<String> command) {
    List<Case> missing = missing(cases);
    if (missing.isEmpty()) return;
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("WEFT_DEVICE", device.name());
    builder.environment().put("WEFT_MODEL", device.model());
    try {
      Process script = builder.start();
      try (Writer in = script.outputWriter(UTF_8)) {
        for (Case each : missing) in.write(each.request() + "\n");
      } catch (IOException _) {
        // It has ended, and its output says why.
      }
      String last = "";
      try (BufferedReader out = script.inputReader(UTF_8)) {
        for (String line; (line = out.readLine()) != null; last = line) add(line);
      }
      int status = script.onExit().join().exitValue();
      if (status != 0) notes.accept("The peers' script exited with " + status + ", " + last);
    } catch (IOException e) {
      notes.accept("No peers ran: " + e.getMessage());
    }
  }

  /** The peers that gave a result. Those that failed are noted. */
  List<Answer> of(Case drawn) {
    List<Answer> answers = new ArrayList<>();
    for (String line : linesOf(drawn)) {
      String[] fields = line.split("\t", -1);
      if (fields[2].equals("failed")) {
        notes.accept("The peer " + fields[1] + " failed on " + drawn.name() + ": " + fields[3]);
      } else {
        Peer peer = new Peer(drawn.name(), fields[1], Double.parseDouble(fields[2]));
        answers.add(new Answer(peer, Sample.parse(fields[3])));
      }
    }
    return answers;
  }

  /** Other lines are the libraries' warnings. */
  private void add(String line) {
    if (line.startsWith("# ")) notes.accept("Peers: " + line.substring(2));
    if (line.startsWith("# ") || line.split("\t", -1).length == 4) lines.add(line);
  }

  private List<Case> missing(List<Case> cases) {
    return cases.stream().filter(each -> linesOf(each).isEmpty()).toList();
  }

  private List<String> linesOf(Case drawn) {
    String start = drawn.request() + "\t";
    return lines.stream().filter(line -> line.startsWith(start)).toList();
  }
}
