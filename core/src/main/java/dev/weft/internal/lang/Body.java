package dev.weft.internal.lang;

/** A user's kernel behind one calling convention. */
public interface Body {
  /** What the user passed. Compiled code is cached by its class. */
  Object kernel();

  /** Runs one thread. Indices that the domain lacks are zero. */
  void run(long i, long j, long k);
}
