package dev.weft.fem;

import dev.weft.F64Array;
import dev.weft.Fn;
import dev.weft.RecordArray;
import dev.weft.math.Vec3d;
import dev.weft.sparse.MultigridOptions;

/** A vector function on a mesh. */
public final class VectorField extends MeshField<VectorValue> {
  private VectorField(FunctionSpace<VectorValue> space, F64Array values) {
    super(space, values);
  }

  /** A field that is zero, on a new array of the current scope. */
  public static VectorField zeros(FunctionSpace<VectorValue> space) {
    return of(space, F64Array.zeros(space.mesh().device(), space.size()));
  }

  /**
   * A view of an array, such as a slice of a mixed system's solution. The array stays the caller's.
   *
   * @throws IllegalArgumentException unless it has {@code space.size()} elements on the mesh's
   *     device
   */
  public static VectorField of(FunctionSpace<VectorValue> space, F64Array values) {
    return new VectorField(space, values);
  }

  /**
   * The unknowns of the motions that do not strain a body, as a new array of the current scope. It
   * has a row for each: a translation along every axis, and then the rotations around the mesh's
   * first vertex. So its shape is {@code [6, space.size()]}, or in the plane {@code [3,
   * space.size()]}. It is multigrid's {@linkplain MultigridOptions#withNearNullSpace near-null
   * space} for elasticity. It does not wait for the device.
   */
  public static F64Array rigidBodyModes(FunctionSpace<VectorValue> space) {
    CellMesh mesh = space.mesh();
    int dimensions = space.components();
    int count = dimensions * (dimensions + 1) / 2;
    F64Array modes = F64Array.zeros(mesh.device(), count, space.size());
    RecordArray<Vec3d> vertices = mesh.vertices();
    for (int mode = 0; mode < count; mode++) {
      boolean turns = mode >= dimensions;
      int along = turns ? 2 - (mode - dimensions) : mode;
      Vec3d axis = new Vec3d(along == 0 ? 1 : 0, along == 1 ? 1 : 0, along == 2 ? 1 : 0);
      of(space, modes.select(0, mode))
          .interpolate(p -> turns ? axis.cross(p.position().subtract(vertices.get(0))) : axis);
    }
    return modes;
  }

  @Override
  public VectorValue at(Sample p) {
    return components(p);
  }

  /** Sets every node to a function's value there, without waiting for the device. */
  public void interpolate(Fn<Sample, Vec3d> f) {
    interpolate(space().mesh().cells(), f);
  }

  /**
   * Sets the nodes of a domain, and leaves the others. A node takes its value from the first of the
   * domain's cells or sides that has it. The function may read any field, this one included.
   *
   * @throws IllegalArgumentException if the domain is on another mesh
   */
  public void interpolate(Domain domain, Fn<Sample, Vec3d> f) {
    setNodes(domain, f);
  }
}
