package dev.weft.internal.compiler.bytecode;

import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Recovers structure from the dominator tree, after Ramsey's "Beyond Relooper" (2022), which works
 * for every reducible graph. In addition, what follows a loop is placed outside it, unless it only
 * throws: a thread must have ended before the others miss it at a barrier.
 */
final class ControlFlow {
  private final List<BasicBlock> blocks = new ArrayList<>();
  private final int[] dominators;

  private ControlFlow(BasicBlock entry) {
    orderBlocks(entry);
    dominators = new int[blocks.size()];
  }

  /** Fills in the structure of all blocks that {@code entry} reaches, if the graph is reducible. */
  static boolean analyze(BasicBlock entry) {
    ControlFlow flow = new ControlFlow(entry);
    flow.findDominators();
    if (!flow.findLoops()) return false;
    flow.place();
    flow.findLiveLocals();
    return true;
  }

  private void orderBlocks(BasicBlock entry) {
    record Visit(BasicBlock block, Iterator<BasicBlock> successors) {}
    Set<BasicBlock> seen = new HashSet<>(Set.of(entry));
    Deque<Visit> path = new ArrayDeque<>(List.of(new Visit(entry, entry.successors.iterator())));
    while (!path.isEmpty()) {
      Visit visit = path.getFirst();
      if (visit.successors.hasNext()) {
        BasicBlock next = visit.successors.next();
        next.predecessors.add(visit.block);
        if (seen.add(next)) path.push(new Visit(next, next.successors.iterator()));
      } else {
        blocks.add(path.pop().block);
      }
    }
    Collections.reverse(blocks);
    for (int i = 0; i < blocks.size(); i++) blocks.get(i).order = i;
  }

  /** In a reducible graph back edges change no dominator, so one pass is enough. */
  private void findDominators() {
    for (BasicBlock block : blocks) {
      int dominator = -1;
      for (BasicBlock from : block.predecessors) {
        if (from.order < block.order)
          dominator = dominator < 0 ? from.order : commonDominator(dominator, from.order);
      }
      dominators[block.order] = dominator;
    }
  }

  private int commonDominator(int a, int b) {
    while (a != b) {
      if (a > b) a = dominators[a];
      else b = dominators[b];
    }
    return a;
  }

  private boolean findLoops() {
    for (BasicBlock head : blocks) {
      for (BasicBlock latch : head.predecessors) {
        if (latch.order < head.order) continue;
        if (commonDominator(head.order, latch.order) != head.order) return false;
        head.loop.set(head.order);
        Deque<BasicBlock> pending = new ArrayDeque<>(List.of(latch));
        while (!pending.isEmpty()) {
          BasicBlock member = pending.pop();
          if (!head.loop.get(member.order)) pending.addAll(member.predecessors);
          head.loop.set(member.order);
        }
      }
      head.loop.stream().forEach(member -> noteLoopBody(head, blocks.get(member)));
    }
    return true;
  }

  private static void noteLoopBody(BasicBlock head, BasicBlock member) {
    boolean testsFirst = head.successors.stream().anyMatch(next -> !head.loop.get(next.order));
    for (BasicBlock.Step step : member.steps) {
      if (step.instruction() instanceof StoreInstruction store)
        head.assignedInLoop.set(store.slot());
      if (step.instruction() instanceof IncrementInstruction increment)
        head.assignedInLoop.set(increment.slot());
      Opcode opcode = step.instruction().opcode();
      head.walksObjects |= testsFirst && (opcode == Opcode.AALOAD || opcode == Opcode.AASTORE);
    }
  }

  private void place() {
    List<BasicBlock> heads = blocks.stream().filter(BasicBlock::headsLoop).toList();
    BitSet throwing = blocksThatOnlyThrow();
    for (BasicBlock block : blocks.subList(1, blocks.size())) {
      int dominator = dominators[block.order];
      Optional<BasicBlock> outermostLeft =
          heads.stream()
              .filter(head -> head.loop.get(dominator) && !head.loop.get(block.order))
              .filter(_ -> !throwing.get(block.order))
              .findFirst();
      boolean merges =
          block.predecessors.stream().filter(from -> from.order < block.order).count() > 1;
      if (outermostLeft.isPresent()) outermostLeft.get().exits.add(block);
      else if (merges) blocks.get(dominator).merges.add(block);
      block.labelled = merges || outermostLeft.isPresent();
    }
  }

  /** A loop's blocks are never among them. */
  private BitSet blocksThatOnlyThrow() {
    BitSet throwing = new BitSet();
    for (BasicBlock block : blocks.reversed()) {
      throwing.set(
          block.order,
          block.successors.isEmpty()
              ? block.steps.getLast().instruction().opcode() == Opcode.ATHROW
              : block.successors.stream().allMatch(next -> throwing.get(next.order)));
    }
    return throwing;
  }

  private void findLiveLocals() {
    for (boolean changed = true; changed; ) {
      changed = false;
      for (BasicBlock block : blocks.reversed()) {
        BitSet live = new BitSet();
        for (BasicBlock next : block.successors) live.or(next.liveLocals);
        for (BasicBlock.Step step : block.steps.reversed()) {
          if (step.instruction() instanceof StoreInstruction store) live.clear(store.slot());
          else if (step.instruction() instanceof LoadInstruction load) live.set(load.slot());
          else if (step.instruction() instanceof IncrementInstruction increment)
            live.set(increment.slot());
        }
        changed |= !live.equals(block.liveLocals);
        block.liveLocals.or(live);
      }
    }
  }
}
