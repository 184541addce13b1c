package dev.weft.optim;

/** A problem that is evaluated over Java arrays. */
public interface HostProblem extends Problem<double[]> {}
