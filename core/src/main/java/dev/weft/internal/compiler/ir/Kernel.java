package dev.weft.internal.compiler.ir;

import java.util.List;
import java.util.Optional;

/**
 * A whole kernel.
 *
 * @param indices the indices of a {@code forEach}, slowest first, until a schedule defines them
 * @param messages what the kernel can throw or print
 * @param guarded whether it must do nothing while the word at {@link LaunchWords#GUARD} is zero
 */
public record Kernel(
    String name,
    Form form,
    List<Variable> indices,
    int sharedBytes,
    List<Message> messages,
    List<Node> body,
    boolean guarded) {
  public Kernel withBody(List<Node> newBody) {
    return new Kernel(name, form, indices, sharedBytes, messages, newBody, guarded);
  }

  public Kernel withSharedBytes(int bytes) {
    return new Kernel(name, form, indices, bytes, messages, body, guarded);
  }

  public Kernel named(String newName) {
    return new Kernel(newName, form, indices, sharedBytes, messages, body, guarded);
  }

  public Kernel withGuard() {
    return new Kernel(name, form, indices, sharedBytes, messages, body, true);
  }

  /** Its name for people, with the file and line of its first statement. */
  public String title() {
    return start()
        .map(at -> name + " (" + at.getFileName() + ":" + at.getLineNumber() + ")")
        .orElse(name);
  }

  /** The outermost frame of its first statement. */
  public Optional<StackTraceElement> start() {
    Node first = Regions.find(body, n -> n instanceof Instruction i && !i.line().trace().isEmpty());
    return first instanceof Instruction statement
        ? Optional.of(statement.line().trace().getLast())
        : Optional.empty();
  }

  public boolean canFault() {
    return Regions.any(body, node -> node instanceof Node.Fault);
  }
}
