package dev.weft.geometry;

import java.io.IOException;
import java.util.Locale;

/**
 * STL, as text or binary. Each facet has three points of its own, and its normal is passed over.
 */
final class StlReader {
  private static final int HEADER_BYTES = 80;
  private static final int FACET_BYTES = 50;

  private final MeshInput input;
  private final MeshBuilder mesh;

  StlReader(MeshInput input) {
    this.input = input;
    mesh = new MeshBuilder(input);
  }

  HostMesh readText() throws IOException {
    String last = "";
    boolean inFacet = false;
    while (input.nextLine()) {
      String word = input.word("a statement");
      last = word.toLowerCase(Locale.ROOT);
      switch (last) {
        case "vertex" -> {
          mesh.readPoint();
          mesh.addCorner(mesh.pointCount() - 1);
          input.requireEndOfLine();
          inFacet = true;
        }
        case "endfacet" -> {
          mesh.endPolygon();
          inFacet = false;
        }
        case "facet", "solid", "endsolid", "end" -> {
          if (inFacet) throw input.unexpected("'endfacet'", word);
          while (input.hasWord()) {
            if (input.word("").equalsIgnoreCase("endfacet"))
              throw input.error("Each statement needs a line of its own");
          }
        }
        case "outer", "endloop", "color" -> {}
        default -> throw input.unexpected("an STL statement", word);
      }
    }
    if (!last.equals("endsolid") && !last.equals("end"))
      throw input.error("The file ends before 'endsolid'");
    return mesh.build();
  }

  HostMesh readBinary() throws IOException {
    for (int i = 0; i < HEADER_BYTES; i++) {
      input.startItem("byte", i);
      input.bytes(1, false);
    }
    long facets = input.bytes(Integer.BYTES, false);
    for (long facet = 0; facet < facets; facet++) {
      input.startItem("facet", facet);
      for (int axis = 0; axis < 3; axis++) readFloat();
      for (int corner = 0; corner < 3; corner++) {
        for (int axis = 0; axis < 3; axis++) mesh.addCoordinate(readFloat());
        mesh.addCorner(mesh.pointCount() - 1);
      }
      mesh.endPolygon();
      input.bytes(Short.BYTES, false);
    }
    input.requireEndOfData(FACET_BYTES - 1);
    return mesh.build();
  }

  private float readFloat() throws IOException {
    return Float.intBitsToFloat((int) input.bytes(Float.BYTES, false));
  }
}
