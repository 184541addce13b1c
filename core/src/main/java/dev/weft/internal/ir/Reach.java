package dev.weft.internal.ir;

/** The threads for which an ordered access is ordered. */
public enum Reach {
  BLOCK,
  DEVICE,
  SYSTEM
}
