package dev.weft.optim.opf.internal.matpower;

/** Why a statement cannot be evaluated. {@link Script} adds the file and the line. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String reason) {
    super(reason);
  }
}
