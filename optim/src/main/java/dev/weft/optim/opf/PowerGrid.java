package dev.weft.optim.opf;

import dev.weft.internal.text.BadFileException;
import dev.weft.optim.opf.internal.grid.DcLine;
import dev.weft.optim.opf.internal.grid.Network;
import dev.weft.optim.opf.internal.matpower.CaseFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;

/**
 * The buses, generators, branches and DC lines of a grid that are in service. It is immutable, and
 * on the host. Each has a place, counted from 0, and one out of range throws {@link
 * IndexOutOfBoundsException}.
 */
public final class PowerGrid {
  final Network network;

  private PowerGrid(Network network) {
    this.network = network;
  }

  /**
   * Reads a MATPOWER case of version 2, which may be gzipped. The small part of MATLAB with which
   * cases convert their units is evaluated. DC lines in service count, whether or not the file
   * calls {@code toggle_dcline}.
   *
   * @throws CaseFormatException if the file is malformed or inconsistent, is past a limit on its
   *     size, uses more of MATLAB, or has a piecewise cost that is not convex or a field that
   *     extends the problem
   */
  public static PowerGrid read(Path file) throws IOException {
    try {
      return new PowerGrid(new Network(CaseFile.read(file)));
    } catch (BadFileException e) {
      throw new CaseFormatException(e);
    }
  }

  /** The buses that are not isolated. */
  public int busCount() {
    return network.buses.size();
  }

  /** The generators in service. */
  public int generatorCount() {
    return network.generators.size();
  }

  /** The lines and transformers in service. */
  public int branchCount() {
    return network.branches.size();
  }

  /** The DC lines in service. */
  public int dcLineCount() {
    return network.dcLines.size();
  }

  /** The number that the file gives a bus, for its place from 0. */
  public int busNumber(int bus) {
    return network.buses.get(bus).number();
  }

  /** A generator's row in the file's table, from 1. */
  public int generatorNumber(int generator) {
    return network.generators.get(generator).number();
  }

  /** The place of the bus that a generator feeds. */
  public int generatorBus(int generator) {
    return network.generators.get(generator).bus();
  }

  /** A DC line's row in the file's table, from 1. */
  public int dcLineNumber(int line) {
    return network.dcLines.get(line).number();
  }

  /** The place of the bus at a DC line's end, which is 0 for "from" and 1 for "to". */
  public int dcLineBus(int line, int end) {
    DcLine dcLine = network.dcLines.get(line);
    return Objects.checkIndex(end, 2) == 0 ? dcLine.from() : dcLine.to();
  }
}
