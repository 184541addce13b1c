package dev.weft.cli;

import static dev.weft.cli.Result.weft;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeshTest {
  private static final int SIZE = 16;

  /** A floor, and a wall behind it. */
  private static final String CORNER =
      "v 0 0 0\nv 0 0 #\nv # 0 #\nv # 0 0\nv # # 0\nv 0 # 0\nf 1 2 3 4\nf 1 4 5 6\n";

  @TempDir Path folder;

  @Test
  void printsTheFigures() throws IOException {
    Path file = file("v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    JsonObject json = weft("mesh", file, "--json").assertCode(0).json();
    assertEquals(4, json.get("triangles").getAsInt());
    assertEquals(6 + 2 * Math.sqrt(3), json.get("area").getAsDouble(), 1e-14);
    assertEquals(4.0 / 3, json.get("volume").getAsDouble(), 1e-14);
    assertTrue(weft("mesh", file).assertCode(0).out().contains("volume     1.333333"));
  }

  @Test
  void aWallDarkensTheFloorBesideItAtAnyScale() throws IOException {
    int[] pixels = render(CORNER.replace("#", "1"));
    int nearWall = pixels[9 * SIZE + 8] & 0xFF;
    int farFromWall = pixels[11 * SIZE + 6] & 0xFF;
    int background = pixels[0] & 0xFF;
    assertTrue(background + 50 < nearWall && nearWall + 10 < farFromWall, Arrays.toString(pixels));
    assertArrayEquals(pixels, render(CORNER.replace("#", "3e38")));
    assertArrayEquals(pixels, render(CORNER.replace("#", "1e-30") + "v 1e30 0 0"));
    String zUp = CORNER.replaceAll("v (.) (.) (.)", "v $3 $1 $2").replace("#", "1");
    assertArrayEquals(pixels, render(zUp, "--up=z"));
  }

  @Test
  void aMeshWithoutAreaIsAllBackground() throws IOException {
    assertEquals(1, Arrays.stream(render("v 1 2 3")).distinct().count());
    assertEquals(1, Arrays.stream(render("v 1 2 3\nf 1 1 1")).distinct().count());
  }

  @Test
  void refusesBadInput() throws IOException {
    weft("mesh", folder.resolve("none.obj")).assertBadInput("none.obj", "No such file");
    weft("mesh", folder).assertBadInput("Is a directory");
    Path file = file("v 0 0 0\nf 1 1 2");
    weft("mesh", file).assertBadInput("a.obj:2", "index 2");
    weft("mesh", file, "--render", file).assertBadInput(".png");
    weft("mesh", file, "--render", folder.resolve("no/a.png")).assertBadInput("Cannot write");
    weft("mesh", file, "--size", 0).assertBadInput("--size");
  }

  private int[] render(String obj) throws IOException {
    return render(obj, "--json");
  }

  private int[] render(String obj, String option) throws IOException {
    Path png = folder.resolve("a.png");
    weft("mesh", file(obj), "--render", png, "--size", SIZE, option).assertCode(0);
    return ImageIO.read(png.toFile()).getRGB(0, 0, SIZE, SIZE, null, 0, SIZE);
  }

  private Path file(String obj) throws IOException {
    return Files.writeString(folder.resolve("a.obj"), obj);
  }
}
