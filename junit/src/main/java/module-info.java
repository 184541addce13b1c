import org.jspecify.annotations.NullMarked;

/** Runs a JUnit test on every device and simulator. */
@NullMarked
module dev.weft.junit {
  requires static org.jspecify;
  requires transitive dev.weft;
  requires transitive org.junit.jupiter.api;

  exports dev.weft.junit;

  opens dev.weft.junit to
      org.junit.platform.commons;
}
