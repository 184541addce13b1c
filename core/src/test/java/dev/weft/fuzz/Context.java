package dev.weft.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What code may use at one point of a method. Each block works on a copy of its parent's. */
final class Context {
  enum Role {
    MUTABLE,
    FINAL,
    /** A loop's counter: only its loop assigns it, which bounds the trips. */
    COUNTER,
    ARRAY,
    TABLE
  }

  /** For arrays and tables, the kind is that of the elements. */
  record Variable(String name, Kind kind, Role role, boolean madeInLoop) {
    boolean isIndexed() {
      return role == Role.ARRAY || role == Role.TABLE;
    }
  }

  final List<Variable> variables = new ArrayList<>();

  /** Statements that leave from here, such as {@code continue loop3}. */
  final List<String> jumps = new ArrayList<>();

  /** Jumps that may skip a barrier, so that all threads of a block must take them or none. */
  final List<String> uniformJumps = new ArrayList<>();

  /** Expressions of type {@code int} on which the threads of a block agree. */
  final List<String> uniformValues = new ArrayList<>();

  /** Whether all threads of a block come here together, so that a barrier is allowed. */
  boolean uniform;

  int loopDepth;

  Variable declare(String name, Kind kind, Role role) {
    Variable variable = new Variable(name, kind, role, loopDepth > 0);
    variables.add(variable);
    return variable;
  }

  List<Variable> find(Predicate<Variable> wanted) {
    return variables.stream().filter(wanted).toList();
  }

  Context uniformBlock() {
    Context inner = expression();
    inner.uniformJumps.addAll(uniformJumps);
    inner.uniformValues.addAll(uniformValues);
    inner.uniform = true;
    return inner;
  }

  Context block() {
    Context inner = expression();
    inner.jumps.addAll(jumps);
    return inner;
  }

  /** For statements inside an expression, which no jump may leave. */
  Context expression() {
    Context inner = new Context();
    inner.variables.addAll(variables);
    inner.loopDepth = loopDepth;
    return inner;
  }

  /**
   * For a lambda's body. It may be kept past an iteration, and kernels have no heap: so it captures
   * no other function, which could chain without bound, and no storage that a loop made.
   */
  Context lambda() {
    Context inner = expression();
    inner.variables.removeIf(
        variable ->
            variable.role == Role.MUTABLE
                || variable.role == Role.COUNTER
                || variable.kind == Kind.FUNCTION
                || (variable.madeInLoop
                    && (variable.kind == Kind.TALLY || variable.role == Role.ARRAY)));
    return inner;
  }
}
