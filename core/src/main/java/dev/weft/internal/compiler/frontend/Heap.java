package dev.weft.internal.compiler.frontend;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The fields of the mutable objects that a kernel made. Immutable, so a branch just keeps one. */
record Heap(Map<Sym.Cell, List<Sym>> cells) {
  static final Heap EMPTY = new Heap(Map.of());

  List<Sym> fields(Sym.Cell cell) {
    return Objects.requireNonNull(cells.get(cell));
  }

  Heap with(Sym.Cell cell, List<Sym> fields) {
    Map<Sym.Cell, List<Sym>> copy = new LinkedHashMap<>(cells);
    copy.put(cell, fields);
    return new Heap(copy);
  }

  Heap with(Sym.Cell cell, int index, Sym value) {
    markStored(value);
    List<Sym> fields = new ArrayList<>(fields(cell));
    fields.set(index, value);
    return with(cell, fields);
  }

  Heap without(Sym.Cell cell) {
    Map<Sym.Cell, List<Sym>> copy = new LinkedHashMap<>(cells);
    copy.remove(cell);
    return new Heap(copy);
  }

  static void markStored(Sym value) {
    if (value instanceof Sym.Cell cell) cell.stored = true;
    else if (value instanceof Sym.Choice choice)
      choice.options().values().forEach(Heap::markStored);
  }

  /** Drops the cells born since {@code birth} that neither the roots nor older cells reach. */
  Heap collect(int birth, List<Sym> roots) {
    boolean young = false;
    boolean stored = false;
    for (Sym.Cell cell : cells.keySet()) {
      young |= cell.birth >= birth;
      stored |= cell.birth >= birth && cell.stored;
    }
    if (!young) return this;
    Set<Sym> reached = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Sym root : roots) reach(root, birth, reached);
    if (stored) {
      cells.forEach(
          (cell, fields) -> {
            for (int i = 0; cell.birth < birth && i < fields.size(); i++)
              reach(fields.get(i), birth, reached);
          });
    }
    Map<Sym.Cell, List<Sym>> kept = new LinkedHashMap<>(cells);
    kept.keySet().removeIf(cell -> cell.birth >= birth && !reached.contains(cell));
    return new Heap(kept);
  }

  /** Older cells are roots in their own right, so it stops at them. */
  private void reach(Sym value, int birth, Set<Sym> reached) {
    Collection<Sym> parts =
        switch (value) {
          case Sym.Cell cell when cell.birth >= birth -> cells.getOrDefault(cell, List.of());
          case Sym.Instance instance -> instance.fields();
          case Sym.Choice choice -> choice.options().values();
          default -> null;
        };
    if (parts == null || !reached.add(value)) return;
    for (Sym part : parts) reach(part, birth, reached);
  }
}
