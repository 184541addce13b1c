package dev.weft.optim.modeling;

import dev.weft.internal.lang.Transparent;

/**
 * Where a family lies among others: its terms, its first derivatives and its second ones.
 * Neighbouring terms have their derivatives of one kind side by side.
 */
@Transparent
record Placed(Term term, int family, int count, int firstTerm, int firstSlope, int firstCurvature) {
  int slope(int index, int variable) {
    return firstSlope + variable * count + index;
  }

  int curvature(int index, int pair) {
    return firstCurvature + pair * count + index;
  }
}
