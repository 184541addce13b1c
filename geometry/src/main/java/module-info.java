import org.jspecify.annotations.NullMarked;

/** Spatial queries for kernels: boxes, triangle meshes, points and volumes. */
@NullMarked
module dev.weft.geometry {
  requires static org.jspecify;
  requires transitive dev.weft;

  exports dev.weft.geometry;

  opens dev.weft.geometry to
      dev.weft;
}
