package dev.weft.geometry;

import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.geometry.Triangle.Foot;
import dev.weft.math.Vec3;
import java.util.function.Predicate;

/** The searches of a mesh's triangles, or of one group of them. */
@Unchecked
record Surface(Tree tree, RecordArray<Face> faces, int group) {
  MeshHit cast(Ray ray, float maxDistance, boolean anyWillDo) {
    RayFrame frame = RayFrame.of(ray);
    Walk walk = tree.walk(group, Probe.Along.of(ray), Probe.Along.limit(ray, maxDistance));
    MeshHit best = MeshHit.MISS;
    for (int leaf; (leaf = walk.nextLeaf()) != Links.NONE; ) {
      for (int slot = Links.firstSlot(leaf); slot < Links.endSlot(leaf); slot++) {
        MeshHit hit = frame.hit(faces.get(slot), walk.limit());
        if (!hit.found()) continue;
        if (anyWillDo) return hit;
        best = hit;
        walk.tighten(hit.distance());
      }
    }
    return best;
  }

  MeshHit closest(Vec3 point, float maxDistance) {
    Walk walk = tree.walk(group, new Probe.NearSurface(point), Probe.squared(maxDistance));
    var best =
        new Object() {
          int triangle = -1;
          float u;
          float v;
        };
    walk.forEachSlot(
        slot -> {
          Face face = faces.get(slot);
          Foot foot = face.triangle().foot(point);
          if (foot.distanceSquared() <= walk.limit()) {
            best.triangle = face.number();
            best.u = foot.u();
            best.v = foot.v();
            walk.tighten(foot.distanceSquared());
          }
        });
    return best.triangle < 0
        ? MeshHit.MISS
        : new MeshHit(best.triangle, (float) Math.sqrt(walk.limit()), best.u, best.v);
  }

  Iterable<Integer> matching(Probe probe, float limit, Predicate<Triangle> test) {
    return () ->
        new Matches.InLeaves(tree.walk(group, probe, limit)) {
          @Override
          int match(Walk search, int slot) {
            Face face = faces.get(slot);
            return test.test(face.triangle()) ? face.number() : END;
          }
        };
  }
}
