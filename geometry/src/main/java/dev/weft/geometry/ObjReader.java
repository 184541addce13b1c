package dev.weft.geometry;

import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Wavefront OBJ. Only vertices and faces matter; materials, normals and groups are passed over. */
final class ObjReader {
  private static final Pattern KEYWORD = Pattern.compile("[a-z_]+|curv2");

  private final MeshInput input;
  private final MeshBuilder mesh;

  /** A face may name a vertex that comes later, so the greatest index is checked at the end. */
  private long greatest;

  private long lineOfGreatest;

  ObjReader(MeshInput input) {
    this.input = input;
    mesh = new MeshBuilder(input);
  }

  HostMesh read() throws IOException {
    while (input.nextLine()) {
      input.applyObjSyntax();
      if (input.hasWord()) readStatement(input.word("a statement"));
    }
    if (greatest > mesh.pointCount()) throw input.errorAt(lineOfGreatest, outOfRange(greatest));
    if (mesh.pointCount() == 0) throw input.fileError("There are no vertices");
    return mesh.build();
  }

  private void readStatement(String word) throws MeshFormatException {
    String keyword = word.toLowerCase(Locale.ROOT);
    switch (keyword) {
      case "v" -> mesh.readPoint();
      case "f", "fo" -> {
        while (input.hasWord()) readCorner(input.word("an index"));
        mesh.endPolygon();
      }
      case "surf" -> throw input.error("Free-form surfaces are not supported. Export polygons");
      default -> {
        // To pass over a damaged vertex would shift every index after it.
        if (!KEYWORD.matcher(keyword).matches()) throw input.unexpected("an OBJ statement", word);
      }
    }
  }

  private void readCorner(String word) throws MeshFormatException {
    int slash = word.indexOf('/');
    long index = input.integer("a vertex index", slash > 0 ? word.substring(0, slash) : word);
    if (index == 0) throw input.error("The vertex index 0 is out of range: OBJ counts from 1");
    if (index < -mesh.pointCount()) throw input.error(outOfRange(index) + " so far");
    if (index > greatest) {
      greatest = index;
      lineOfGreatest = input.line();
    }
    mesh.addCorner((int) (index < 0 ? mesh.pointCount() + index : index - 1));
  }

  private String outOfRange(long index) {
    return "The vertex index "
        + index
        + " is out of range: there are "
        + mesh.pointCount()
        + " vertices";
  }
}
