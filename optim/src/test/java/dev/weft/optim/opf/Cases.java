package dev.weft.optim.opf;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Grids for the tests. */
public final class Cases {
  private static final int MAX_BUSES =
      Integer.parseInt(System.getenv().getOrDefault("WEFT_OPF_BUSES", "300"));

  /**
   * With a shunt, a phase shifter, an unrated line, all kinds of cost, and parts out of service.
   */
  static final String SMALL =
      """
      function mpc = small
      mpc.version = '2';
      mpc.baseMVA = 50;
      mpc.bus = [
        10 3 0 0 0 0 1 1 0 230 1 1.1 0.9;
        20 1 90 30 2 5 1 1 0 230 1 1.1 0.9;
        35 2 40 -5 0 0 1 1 0 230 1 1.05 0.95;
        40 4 999 0 0 0 1 1 0 230 1 1.1 0.9;
      ];
      mpc.gen = [
        10 0 0 Inf -Inf 1 100 1 200 10;
        20 0 0 50 -50 1 100 0 200 0;
        35 0 0 60 -60 1 100 1 90 0;
      ];
      mpc.gencost = [
        2 0 0 4 0.0001 0.02 10 5;
        2 0 0 2 1 0 0 0;
        1 0 0 3 0 0 50 550 90 1750;
      ];
      mpc.branch = [
        10 20 0.01 0.08 0.02 60 0 0 0 0 1 -30 30;
        20 35 0.02 0.1 0.03 0 0 0 0.97 3 1 -360 360;
        10 35 0.01 0.12 0 80 0 0 0 0 1 0 0;
        10 20 0.01 0.01 0 80 0 0 0 0 0 0 0;
        35 40 0.01 0.01 0 80 0 0 0 0 1 0 0;
      ];
      """;

  /** To follow {@link #SMALL}. The second line is out of service, and the last ends nowhere. */
  static final String DC_LINES =
      """
      mpc.dcline = [
        10 20 1 0 0 0 0 1 1 5 60 -10 10 -5 8 1.5 0.02;
        10 35 0 0 0 0 0 1 1 0 99 -10 10 -10 10 0 0;
        35 10 1 0 0 0 0 1 1 -12 12 0 0 -3 3 0.5 0.04;
        10 40 1 0 0 0 0 1 1 0 99 -10 10 -10 10 0 0;
      ];
      """;

  /** To follow {@link #SMALL}, which it changes and changes back. */
  static final String CONVERSIONS =
      """
      [PQ, PV, REF, NONE, BUS_I, BUS_TYPE, PD, QD, GS, BS, BUS_AREA, VM, ...
          VA, BASE_KV] = idx_bus;
      scale = 2^10 / (mpc.bus(1, BASE_KV) - 229);
      mpc.bus(:, [PD, QD]) = mpc.bus(:, [PD QD]) * scale;
      if scale > 1 && ~isempty(mpc.gen)
        k = find(mpc.bus(:, PD) ~= 0 | isinf(mpc.bus(:, QD)));
        mpc.bus(k, PD:QD) = mpc.bus(k, PD:QD) ./ sqrt([scale scale] .^ 2);
      else
        error('never');
      end
      mpc.branch(end + 1, :) = [mpc.branch(1, 1:2), ones(1, 11)];
      mpc.branch(end, :) = [];
      """;

  /** A case of PGLib, with its objective to five digits. */
  public record Published(Path file, String objective) {}

  private Cases() {}

  /** The public cases of up to WEFT_OPF_BUSES buses. */
  public static List<Published> published() throws IOException {
    List<Published> cases =
        Files.readAllLines(publicFolder().resolve("reference.tsv")).stream()
            .skip(1)
            .map(line -> line.split("\t", -1))
            .filter(cells -> Integer.parseInt(cells[1]) <= MAX_BUSES)
            .map(cells -> new Published(publicFolder().resolve(cells[0]), cells[4]))
            .toList();
    assertTrue(cases.size() >= 4);
    return cases;
  }

  static PowerGrid read(Path folder, String text) throws IOException {
    return PowerGrid.read(Files.writeString(folder.resolve("case.m"), text));
  }

  static Path publicFolder() {
    Path folder = Path.of(System.getenv().getOrDefault("WEFT_DATA", "../shared/data"), "opf");
    Tools.assume(Files.isDirectory(folder), "The test data in " + folder);
    return folder;
  }
}
