package dev.weft.optim.opf.internal.matpower;

import dev.weft.internal.text.TextScanner;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Named values: a struct's fields, or a script's variables. A path is names joined by points. */
final class Struct implements Value {
  final Map<String, Field> fields = new LinkedHashMap<>();

  /** A value, and the line of the last statement that changed it. */
  record Field(Value value, int line) {}

  @Nullable Value get(String path) {
    int point = path.indexOf('.');
    Field field = fields.get(point < 0 ? path : path.substring(0, point));
    if (field == null) return null;
    if (point < 0) return field.value;
    return field.value instanceof Struct inner ? inner.get(path.substring(point + 1)) : null;
  }

  void put(String path, Value value, int line) {
    int point = path.indexOf('.');
    if (point < 0) {
      fields.put(path, new Field(value, line));
      return;
    }
    String name = path.substring(0, point);
    Value old = get(name);
    if (old == null || (old instanceof Matrix matrix && matrix.size() == 0)) old = new Struct();
    if (!(old instanceof Struct inner))
      throw new Refusal(TextScanner.quote(name) + " is not a struct, so it has no fields");
    inner.put(path.substring(point + 1), value, line);
    put(name, inner, line);
  }
}
