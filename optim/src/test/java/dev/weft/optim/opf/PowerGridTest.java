package dev.weft.optim.opf;

import static dev.weft.optim.opf.Cases.SMALL;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PowerGridTest {
  @TempDir Path folder;

  @Test
  void leavesOutWhatIsNotInService() throws IOException {
    PowerGrid grid = Cases.read(folder, SMALL);
    assertEquals(
        List.of(3, 2, 3), List.of(grid.busCount(), grid.generatorCount(), grid.branchCount()));
    assertEquals(3, grid.generatorNumber(1));
    assertEquals(35, grid.busNumber(grid.generatorBus(1)));
  }

  @Test
  void readsTheWaysThatPeopleWriteIt() throws IOException {
    PowerGrid clean = Cases.read(folder, SMALL);
    for (String text :
        List.of(
            "\uFEFF" + SMALL.replace("\n", "\r\n\r\n"),
            SMALL.replace(";\n", "\n"),
            SMALL.replace(";\n", "; ").replace("small\n", "small;\n"),
            SMALL.replace(";\n", "; % it's [not] code; mpc.bus = [\n"),
            SMALL.replaceAll("(\\d) (\\d)", "$1,\t$2"),
            SMALL.replace(" 230 ", " ... the rest\n 2.3E+2 "),
            SMALL.replace(
                "mpc.version",
                "mpc = struct(); define_constants; [PQ, ...\n PV] = idx_bus;\nmpc.version"),
            SMALL
                + "mpc.areas = [1 5]; mpc.A = []; mpc.notes.by = 'O''Neil; mpc = 1';\nx = [1 2]';\nreturn\nend",
            SMALL
                + "#{\n%{\nmpc.baseMVA = 1;\n%}\nmpc.baseMVA = 2;\n#}\n% mpc = scale_load(2, mpc);",
            SMALL.replace("\n", "\r"),
            SMALL + Cases.CONVERSIONS,
            SMALL.replace("= 50;", "= 150/3;").replace(" 90 30 ", " 180/2 20 + 10 "),
            SMALL.replace("1 0 0 0;", "1 0;").replace("1 1 0 230", "1 NaN 0 230"),
            SMALL + "other.baseMVA = 10; mpc.basemva = 10; mpc.names = ['a'; 'b'];",
            SMALL.replace("mpc = small", "[mpc] = 3-bus.m(a, b)"),
            SMALL.replace("mpc.", "GRID.").replace("baseMVA", "BASEMVA"),
            SMALL + "%{\nmpc.baseMVA = 1;\n%}\nmpc.bus_name = {\n'a;mpc.bus(1)%';\n};\n")) {
      PowerGrid grid = Cases.read(folder, text);
      assertEquals(
          List.of(clean.network.buses, clean.network.generators, clean.network.branches),
          List.of(grid.network.buses, grid.network.generators, grid.network.branches),
          text);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "20 1 90 30 | 20 1 9O 30 | case.m:6: Expected a number, but found '9O'",
        "20 1 90 30 | 20 1 NaN 30 | case.m:6: In this row of bus, column 3 is missing or NaN",
        "20 1 90 30 | 20 1 Inf 30 | case.m:6: In this row of bus, column 3 is infinite",
        "20 1 90 30 | 20 1 90,5 30 | case.m:6: This row has 14 columns",
        "20 1 90 30 | 10 1 90 30 | used a second time",
        "20 1 90 30 | 20 1 90 -1e30 | case.m:6: In this row of bus, the demand is too large",
        "1.05 0.95 | 1e31 1e30 | case.m:7: In this row of bus, no value lies from Vmin",
        "90 1750 | 90 1e300 | case.m:18: In this row of gencost, the cost is too large",
        "10 3 0 | 10 2 0 | no reference bus",
        "1.05 0.95 | 0.95 1.05 | case.m:7: In this row of bus, no value lies from Vmin",
        "35 0 0 60 | 36 0 0 60 | case.m:13: In this row of gen, bus 36 does not exist",
        "2 0 0 2 1 0 0 0; | | 3 generators, but 2 costs",
        "90 1750 | 90 600 | not convex",
        "2 0 0 4 | 2 0 0 7 | case.m:16: In this row of gencost, it has 10 columns, but needs at least 11",
        "0.02 0.1 0.03 | 0 0 0.03 | impedance is zero",
        "mpc.gencost | old.gencost | no mpc.gencost",
        "2 0 0 4 | 2 0 0 5 | case.m:16: In this row of gencost, column 9 is missing",
        "= 50; | = '50'; | case.m:3: mpc.baseMVA is not a table",
        "mpc = small | [baseMVA, bus] = small | case.m:1: Only cases of version 2",
        "mpc.gen = | mpc.bus(2, 2) = 9; mpc.gen = | case.m:6: In this row of bus as it is after line 10",
        "mpc.gen = | mpc.bus = mpc.bus * 2; mpc.gen = | case.m:10: In row 1 of bus, the type is 6",
        "'2' | '1' | case.m:2: Only cases of version 2",
        "0 0 1 -30 30 | 0 0 2 -30 30 | case.m:21: In this row of branch, the status is 2",
        "20 1 90 30 | 20 1 90,,30 | case.m:6: Expected a value, but found ','",
        "mpc.gen = | mpc.dcline = [10 20 1]; mpc.gen = | case.m:10: In this row of dcline, it has 3 columns"
      })
  void namesWhatIsWrong(String from, String to, String cause) {
    assertRefused(SMALL.replace(from, to == null ? "" : to), cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mpc = scale_load(1.2, mpc);",
        "x = 1, mpc = toggle_reserves(mpc, 'on')",
        "[mpc, x] = f(mpc);",
        "[mpc.bus, x] = f(2);",
        "x = evalc('mpc.baseMVA = 1');",
        "mpc.name = sprintf('%d', 1);",
        "mpc = toggle_dcline(mpc, 'off');",
        "mpc.baseMVA *= 2;",
        "mpc.baseMVA*=2;",
        "mpc.('bus') = [];",
        "mpc(1).bus = [];",
        "x = mpc.baseMVA = 2;",
        "if 0",
        "for k = 1:2",
        "eval('mpc.baseMVA = 1');",
        "more_loads;",
        "return; mpc.baseMVA = 1;",
        "function mpc = other",
        "mpc.A = [1 0 0];",
        "mpc.N = sparse(1, 2, 3);",
        "mpc.reserves.req = 5;",
        "mpc.if.map = [1 2];",
        "mpc.storage = [1 2];",
        "mpc.load3p = [1];",
        "mpc.name = 'open",
        "%{"
      })
  void refusesWhatCouldChangeTheProblemWithItsLine(String statement) {
    assertRefused(SMALL + statement + "\n", "case.m:27: ");
  }

  @Test
  void refusesAFileThatUnpacksToTooManyRows() throws IOException {
    Path file = folder.resolve("case.m.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(("mpc.bus = [" + "1;".repeat(1 << 21)).getBytes(StandardCharsets.UTF_8));
    }
    String message =
        assertThrows(CaseFormatException.class, () -> PowerGrid.read(file)).getMessage();
    assertTrue(message.contains("more than 1048576 rows"), message);
  }

  @Test
  void refusesATruncatedTable() {
    assertRefused(
        SMALL.substring(0, SMALL.lastIndexOf(']')),
        "ends inside the bracket that opens on line 20");
    assertRefused(SMALL.substring(0, SMALL.lastIndexOf(" 80 ")), "ends inside the bracket");
  }

  @Test
  void dcLinesInServiceCountWithOrWithoutTheToggle() throws IOException {
    for (String toggle : List.of("", "mpc = toggle_dcline(mpc, 'on');")) {
      PowerGrid grid = Cases.read(folder, SMALL + Cases.DC_LINES + toggle);
      assertEquals(List.of(2, 3), List.of(grid.dcLineCount(), grid.dcLineNumber(1)));
      assertEquals(List.of(2, 0), List.of(grid.dcLineBus(1, 0), grid.dcLineBus(1, 1)));
    }
  }

  @Test
  void refusesBadDcLines() {
    String text = SMALL + Cases.DC_LINES;
    assertRefused(text.replace("1.5 0.02", "1.5 2"), "case.m:28: In this row of dcline, loss1");
    assertRefused(
        text.replace("5 60 -10", "60 5 -10"), "case.m:28: In this row of dcline, no value");
    assertRefused(text + "mpc.dclinecost = [2 0 0 1 0];", "4 DC lines, but 1 costs");
  }

  @Test
  void namesAFileThatItCannotRead() {
    String message = assertThrows(IOException.class, () -> PowerGrid.read(folder)).getMessage();
    assertTrue(message.contains(folder.toString()), message);
  }

  private void assertRefused(String text, String cause) {
    String message =
        assertThrows(CaseFormatException.class, () -> Cases.read(folder, text)).getMessage();
    assertTrue(message.contains(cause), message);
  }
}
