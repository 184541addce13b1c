package dev.weft.cli;

import static dev.weft.cli.Result.weft;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaylorGreenTest {
  @Test
  void evenOnACoarseMeshTheEnergyDecaysAsInTheory(@TempDir Path folder) {
    String[] words = "example taylor-green --json --cells 6 --steps 8 --pixels 4 --out".split(" ");
    var printed = new ByteArrayOutputStream();
    PrintStream before = System.out;
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      weft(Stream.concat(Stream.of(words), Stream.of(folder)).toArray()).assertCode(0);
    } finally {
      System.setOut(before);
    }

    JsonObject report = new Result(0, printed.toString(UTF_8), "").json();
    double exact = Math.exp(-4 * Math.PI * Math.PI * 0.02) / 4;
    double error = Math.abs(report.get("energy").getAsDouble() / exact - 1);
    assertTrue(error < 0.01, report.toString());
    assertEquals(error, report.get("energyError").getAsDouble(), 1e-4);
  }
}
