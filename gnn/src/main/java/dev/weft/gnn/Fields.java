package dev.weft.gnn;

import java.util.ArrayList;
import java.util.List;

/** Splits a line of a {@link TextTable}. */
final class Fields {
  private Fields() {}

  /**
   * The fields before any comment. Each comma or semicolon ends one, and so does a gap. A comma
   * between digits does not if the line is parted in another way: "0,5" must not pass for 0.
   */
  static List<String> of(String text) {
    List<String> fields = new ArrayList<>();
    boolean fieldDue = true;
    boolean quoted = false;
    boolean byCommas = false;
    boolean byTabsOrSemicolons =
        text.chars().takeWhile(c -> c != '#').anyMatch(c -> c == ';' || c == '\t');
    for (int i = 0; i < text.length(); ) {
      char c = text.charAt(i);
      if (c == '#' || c == '%' || text.startsWith("//", i)) break;
      if (c == '"') quoted = !quoted;
      if (c == ',' || c == ';') {
        if (fieldDue) fields.add("");
        fieldDue = true;
        byCommas |= c == ',';
      }
      boolean commaJoins = quoted || (!byCommas && (byTabsOrSemicolons || !fields.isEmpty()));
      int start = i;
      while (i < text.length()
          && (!endsField(text.charAt(i)) || (commaJoins && i > start && isInNumber(text, i)))) i++;
      if (i == start) {
        i++;
      } else {
        fields.add(text.substring(start, i));
        fieldDue = false;
      }
    }
    while (!fields.isEmpty() && fields.getLast().isEmpty()) fields.removeLast();
    return fields;
  }

  private static boolean isInNumber(String text, int i) {
    return text.charAt(i) == ','
        && i + 1 < text.length()
        && Character.isDigit(text.charAt(i - 1))
        && Character.isDigit(text.charAt(i + 1));
  }

  private static boolean endsField(char c) {
    return c == ',' || c == ';' || c == '#' || c == '"' || c == '\t' || Character.isSpaceChar(c);
  }
}
