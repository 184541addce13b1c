package dev.weft.optim.opf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.testing.Mutations;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedCasesTest {
  @Test
  void areReadOrRefused(@TempDir Path folder) throws IOException {
    new Mutations(folder)
        .of("lines.m", Cases.SMALL)
        .of("line.m", Cases.SMALL.replace("small", "small;").replace('\n', ' '))
        .of("packed.m.gz", Mutations.gzip(Cases.SMALL.getBytes(UTF_8)))
        .withWords("\n%{\n", "\n%}\n", ";mpc.dcline=[];", "mpc.bus", "=", " ", "-Inf")
        .check(500, file -> PowerGrid.read(file));
  }

  @Test
  void damagedProgramsAreRunOrRefused(@TempDir Path folder) throws IOException {
    String words =
        "if ,else ,elseif ,end ,:,(:),end,[],{,},*,.^,~,&,',=,scale,mpc.bus,zeros(,k(,[k k],1:";
    new Mutations(folder)
        .of("program.m", Cases.SMALL + Cases.CONVERSIONS)
        .of("dc.m", Cases.SMALL + Cases.DC_LINES + Cases.CONVERSIONS.repeat(6))
        .withWords(words.split(",", -1))
        .check(2000, file -> PowerGrid.read(file));
  }

  @Test
  void manyStatementsOnALineTakeLinearWork(@TempDir Path folder) throws IOException {
    new Mutations(folder)
        .of("long.m", Cases.SMALL + "mpc.dcline=[];".repeat(10_000))
        .check(4, file -> PowerGrid.read(file));
  }
}
