package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Kernels;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.pattern.Limits;

/**
 * Subtracts the supernodes' updates from the later rows of U. A team owns one such row and takes
 * its updates in a fixed order, so there are no atomics, and results repeat exactly. A use is a row
 * of an update: a pivot's place in a supernode's border.
 *
 * @param tasks a pivot, a range of its uses, and -1 or the scratch memory for this part of its row
 * @param parts a pivot, the scratch memory of its first part, and their number
 * @param uses a supernode, the place in its border, and where {@code places} has those from there
 *     on
 * @param places of a border's columns in the fronts that it updates
 */
@Unchecked
record Scatter(
    Layout layout,
    I32Array tasks,
    I32Array parts,
    I32Array uses,
    I32Array places,
    I64Array updateStarts) {
  /**
   * @param useOf the number of each use, in the order of the borders
   */
  static Scatter upload(
      Supernodes shape,
      HostPattern borders,
      int[] useOf,
      Plan plan,
      Products products,
      Owner owner) {
    int[] uses = new int[Limits.checkEntries(3L * useOf.length)];
    long total = 0;
    for (int s = 0; s < shape.count(); s++) {
      int target = -1;
      for (int entry = borders.starts[s]; entry < borders.starts[s + 1]; entry++) {
        int rest = borders.starts[s + 1] - entry;
        if (shape.supernodeOf[borders.indices[entry]] != target) total += rest;
        target = shape.supernodeOf[borders.indices[entry]];
        uses[3 * useOf[entry]] = s;
        uses[3 * useOf[entry] + 1] = entry - borders.starts[s];
        uses[3 * useOf[entry] + 2] = Limits.checkEntries(total - rest);
      }
    }
    return new Scatter(
        products.layout(),
        owner.upload(plan.scatters.toArray()),
        owner.upload(plan.parts.toArray()),
        owner.upload(uses),
        owner.upload(places(shape, borders, uses, Limits.checkEntries(total))),
        products.updateStarts());
  }

  /** The uses come pivot by pivot, so each front is spread out once. */
  private static int[] places(Supernodes shape, HostPattern borders, int[] uses, int total) {
    int[] places = new int[total];
    int[] placeOf = new int[shape.columns.length];
    int target = -1;
    for (int use = 0; use < uses.length; use += 3) {
      int s = uses[use];
      int from = borders.starts[s] + uses[use + 1];
      if (shape.supernodeOf[borders.indices[from]] != target) {
        target = shape.supernodeOf[borders.indices[from]];
        shape.spread(target, borders, placeOf);
      }
      if (uses[use + 1] > 0 && borders.indices[from - 1] >= shape.firsts[target]) continue;
      for (int entry = from; entry < borders.starts[s + 1]; entry++)
        places[uses[use + 2] + entry - from] = placeOf[borders.indices[entry]];
    }
    return places;
  }

  <T> void run(Plan.Launch launch, DeviceArray<T> factors, DeviceArray<T> scratch) {
    long base = launch.base();
    Team.run(
        factors.device(),
        launch.from(),
        launch.to(),
        (int) factors.extent(0),
        Team.WAVE,
        (team, task, system) -> {
          DeviceArray<T> own = factors.select(0, system);
          DeviceArray<T> updates = scratch.select(0, system);
          int pivot = tasks.get(4L * task);
          int part = tasks.get(4L * task + 3);
          if (team.block() == null || part < 0) {
            subtractAll(team, task, layout.row(own, pivot), factors, system, updates, base);
            return;
          }
          DeviceArray<T> row = updates.slice(part, (long) part + length(own, pivot));
          for (int j = team.rank(); j < row.length(); j += team.size())
            row.store(j, row.type().zero());
          team.barrier();
          subtractAll(team, task, row, factors, system, updates, base);
        });
  }

  <T> void addParts(Plan.Launch launch, DeviceArray<T> factors, DeviceArray<T> scratch) {
    DType<T> type = factors.type();
    Team.run(
        factors.device(),
        launch.from(),
        launch.to(),
        (int) factors.extent(0),
        Team.WAVE,
        (team, task, system) -> {
          int pivot = parts.get(3L * task);
          DeviceArray<T> row = layout.row(factors.select(0, system), pivot);
          int length = length(factors.select(0, system), pivot);
          for (int j = team.rank(); j < length; j += team.size()) {
            int first = parts.get(3L * task + 1) + j;
            int end = first + parts.get(3L * task + 2) * length;
            T sum =
                team.dot(type, first, end, length, _ -> type.one(), at -> scratch.load(system, at));
            row.store(j, type.add(row.load(j), sum));
          }
        });
  }

  private int length(DeviceArray<?> factors, int pivot) {
    return layout.front(factors, layout.supernodeOf().get(pivot)).length();
  }

  private <T> void subtractAll(
      Team team,
      int task,
      DeviceArray<T> row,
      DeviceArray<T> sides,
      int side,
      DeviceArray<T> updates,
      long base) {
    int end = tasks.get(4L * task + 2);
    for (int use = tasks.get(4L * task + 1); use < end; use++) {
      subtract(team, use, row, sides, side, updates, base);
      team.barrier();
    }
  }

  private <T> void subtract(
      Team team,
      int use,
      DeviceArray<T> row,
      DeviceArray<T> sides,
      int side,
      DeviceArray<T> updates,
      long base) {
    DType<T> type = row.type();
    int source = uses.get(3L * use);
    int place = uses.get(3L * use + 1);
    int firstPlace = uses.get(3L * use + 2);
    DeviceArray<T> factors = sides.select(0, side);
    Front<T> front = layout.front(factors, source);
    Front<T> twin = layout.twin(front, source, sides, side);
    int column = front.width() + place;
    int count = front.length() - column;
    long start = updateStarts.get(source);
    long line = start - base + Plan.packed(place, front.length() - front.width());
    // A thread loads four elements before it stores any. Past the end it takes its first again.
    for (int next = team.rank(); next < count; next += 4 * team.size()) {
      int first = next;
      Four<Integer> own = Four.of(i -> first + i * team.size()).map(j -> j < count ? j : first);
      Four<Integer> targets = own.map(j -> places.get(firstPlace + j));
      Four<T> terms =
          start < 0
              ? multiply(factors, front, twin, column, own)
              : own.map(j -> updates.load(line + j));
      targets.forEach(targets.map(row::load).zip(terms, type::subtract), row::store);
    }
  }

  /** Elements of an update that is not stored, counted from the diagonal. */
  private <T> Four<T> multiply(
      DeviceArray<T> factors, Front<T> front, Front<T> twin, int column, Four<Integer> elements) {
    DType<T> type = factors.type();
    Four<T> sums = Four.zeros(type);
    for (int next = 0; next < front.width(); next++) {
      Kernels.unroll(4);
      int k = next;
      T left = layout.signed(factors, front.first() + k, type.conjugate(twin.get(k, column)));
      sums = sums.plus(type, left, elements.map(j -> front.get(k, column + j)));
    }
    return sums;
  }
}
