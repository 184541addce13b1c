package dev.weft.sparse.internal.ordering;

/** What an order is chosen for. */
public enum Goal {
  LITTLE_FILL,
  /** It tries more ways, which pays if the pivots are used many times. */
  LEAST_FILL,
  /**
   * Little fill, but a band or a path is dissected although that adds some, since its columns could
   * otherwise only be factored one by one.
   */
  SHORT_CHAINS,
  /** For a GPU, on which the longest chain of columns sets the time of all but large factors. */
  SHORTEST_CHAINS
}
