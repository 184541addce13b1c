package dev.weft.internal.ir;

import java.util.List;

/**
 * A whole kernel.
 *
 * @param indices the indices of a {@code forEach}, slowest first, until a schedule defines them
 * @param messages what the kernel can throw or print
 */
public record Kernel(
    String name,
    Form form,
    List<Variable> indices,
    int sharedBytes,
    List<Message> messages,
    List<Node> body) {
  public Kernel withBody(List<Node> newBody) {
    return new Kernel(name, form, indices, sharedBytes, messages, newBody);
  }

  public boolean canFault() {
    return Regions.any(body, node -> node instanceof Node.Fault);
  }
}
