package dev.weft.sparse.lu;

/** How many eigenvalues of a regular symmetric matrix are positive, and how many negative. */
public record Inertia(int positive, int negative) {}
