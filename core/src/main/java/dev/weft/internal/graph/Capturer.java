package dev.weft.internal.graph;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.runtime.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Gives steps to a driver's stream capture. */
final class Capturer {
  private final Replays replays;
  private final boolean overlaps;
  private final IdentityHashMap<Operation, Consumer<Backend.WorkQueue>> prepared =
      new IdentityHashMap<>();

  Capturer(Replays replays, boolean overlaps) {
    this.overlaps = overlaps;
    this.replays = replays;
  }

  Backend.NativeGraph graph(Backend backend, List<Step> steps) {
    // All code is loaded first, which not every driver allows during a capture.
    Steps.all(steps)
        .forEach(
            step -> {
              if (step instanceof Step.Work work)
                prepared.computeIfAbsent(work.operation(), replays::prepare);
            });
    return backend.capture(queue -> emit(steps, queue));
  }

  private void emit(List<Step> steps, Backend.GraphQueue main) {
    List<Dependencies.Node> nodes = Dependencies.of(overlaps ? Overlap.of(steps) : steps);
    boolean forks = nodes.stream().anyMatch(node -> node.branch() > 0);
    List<Backend.WorkQueue> branches = new ArrayList<>(List.of(main));
    Map<Integer, Backend.Marker> markers = new HashMap<>();
    if (forks) markers.put(Dependencies.START, main.mark());
    for (int i = 0; i < nodes.size(); i++) {
      Dependencies.Node node = nodes.get(i);
      if (node.branch() == branches.size()) branches.add(main.newBranch());
      Backend.WorkQueue queue = branches.get(node.branch());
      for (int earlier : node.after()) {
        int from = earlier == Dependencies.START ? 0 : nodes.get(earlier).branch();
        if (from != node.branch()) queue.await(Objects.requireNonNull(markers.get(earlier)));
      }
      switch (node.step()) {
        case Step.Work work -> Objects.requireNonNull(prepared.get(work.operation())).accept(queue);
        case Step.Loop loop ->
            main.repeatWhile(
                loop.flag().address(),
                replays.firstFault.address(),
                body -> emit(loop.body(), body));
        case Step.Branch branch ->
            main.when(
                branch.flag().address(),
                body -> emit(branch.then(), body),
                branch.otherwise().isEmpty() ? null : body -> emit(branch.otherwise(), body));
        default -> {}
      }
      if (forks) markers.put(i, queue.mark());
    }
  }
}
