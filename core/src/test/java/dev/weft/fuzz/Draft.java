package dev.weft.fuzz;

import java.util.ArrayList;
import java.util.List;

/** What the parts of the generator share while they write one kernel. */
final class Draft {
  /** A finished helper method, as a form that calls it. */
  record Helper(Kind result, String call) {}

  final Dice dice;
  final boolean mayFault;
  final List<Helper> helpers = new ArrayList<>();
  int slots;
  private int names;

  Draft(Dice dice, boolean mayFault) {
    this.dice = dice;
    this.mayFault = mayFault;
  }

  String name(String stem) {
    return stem + names++;
  }

  /** A condition that holds for few indices, so that a kernel that faults still has results. */
  String rarely() {
    return "(i ^ io.byteAt(i)) % 64 == " + dice.below(64);
  }
}
