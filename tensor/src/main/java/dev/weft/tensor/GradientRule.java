package dev.weft.tensor;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * How the gradient of one output reaches the inputs. It can be used only during the call of {@link
 * Gradients#addRule} that gives it.
 */
public final class GradientRule {
  private record Path(Adjoint input, UnaryOperator<Tensor> share) {}

  private final Ledger ledger;
  private final List<Path> paths = new ArrayList<>();
  private final List<Tensor> saved = new ArrayList<>();
  private boolean tracked;
  private boolean finished;

  GradientRule(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Whether an input depends on something that is watched. */
  public boolean needs(Tensor input) {
    requireUnfinished();
    return ledger.tracks(input);
  }

  /**
   * The present elements of a tensor, for the backward pass to read even if it is written or closed
   * by then. It copies nothing unless it is written, and the tape closes it.
   */
  public Tensor save(Tensor x) {
    requireUnfinished();
    try (Tensor copy = x.copy()) {
      saved.add(copy.share());
    }
    return saved.getLast();
  }

  /**
   * Names an input, which is ignored if it {@linkplain #needs needs} no gradient.
   *
   * @param share from the output's gradient, gives what that adds to the input's, in the input's
   *     shape. It runs in the backward pass, in a scope of its own. It must not write or close its
   *     argument, and its result can be lazy
   */
  public void propagate(Tensor input, UnaryOperator<Tensor> share) {
    Objects.requireNonNull(share, "share");
    requireUnfinished();
    Adjoint adjoint = ledger.adjointOf(input);
    if (adjoint == null) return;
    tracked = true;
    paths.add(new Path(adjoint, share));
  }

  /** Makes the backward pass throw {@link IllegalStateException} if a gradient would reach this. */
  public void refuse(String operation, Tensor input) {
    if (!needs(input)) return;
    // Made now, so that its cause shows the line of the call.
    IllegalStateException atCall = refusal(operation, input);
    propagate(
        input,
        _ -> {
          throw new IllegalStateException(atCall.getMessage(), atCall);
        });
  }

  static IllegalStateException refusal(String operation, Tensor input) {
    return new IllegalStateException(
        "Weft has no gradient rule for "
            + operation
            + ", and "
            + input.signature()
            + " depends on a watched tensor or array. Use Gradients.detach, or Gradients.addRule");
  }

  /** Names an input along which the slope is zero. */
  void flat(Tensor input) {
    tracked |= needs(input);
  }

  /** Ends the definition, and says whether any input needs a gradient. */
  boolean finish() {
    finished = true;
    return tracked;
  }

  void reverse(Tensor gradient) {
    for (Path path : paths) path.input.add(path.share.apply(gradient));
  }

  void release() {
    saved.forEach(Tensor::close);
  }

  private void requireUnfinished() {
    if (finished) throw new IllegalStateException("A rule can be used only while it is added");
  }
}
