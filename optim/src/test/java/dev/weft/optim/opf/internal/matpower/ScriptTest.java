package dev.weft.optim.opf.internal.matpower;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.text.BadFileException;
import dev.weft.optim.opf.internal.matpower.CaseFile.Row;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected values are those of GNU Octave 10, with MATPOWER's idx functions. */
class ScriptTest {
  private static final String START = "A = [1 2 3; 4 5 6]; v = [7 8 9];\n";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      textBlock =
          """
          x = [1 -2, 1 - 2, 1-2, 1 +2, 1+ 2]                 @ 1 -2 -1 -1 1 2 3
          x = [v (1), v(1), (1 -2), v(3 -1)]                 @ 7 8 9 1 7 -1 8
          x = [50/4 12/sqrt(9) 1./4 2.^3 1.e1 .5 1d2 1e-1]   @ 12.5 4 0.25 8 10 0.5 100 0.1
          x = [-2^2, 2^-1, 2^3^2, 2*-3, 8/2/2, 1-2-3, 1+2*3] @ -4 0.5 64 -6 2 -4 7
          x = [~0+1, 1<2==1, 1|0&0, 0&&1||1, 3>2>1, 1 ~0]    @ 2 1 1 1 0 1 1
          x = [1:3, 6:-2:1, 1+1:2*2, 3:1]                    @ 1 2 3 6 4 2 2 3 4
          x = [A' v'; 0 0 0]                                 @ 1 4 7; 2 5 8; 3 6 9; 0 0 0
          x = A .* v - [1; 2]                                @ 6 15 26; 26 38 52
          x = A([2 1], [end 1])                              @ 6 4; 3 1
          x = A(end, v(1, end) - 8:end)                      @ 4 5 6
          x = [A(:)', A(3), A(A > 4)']                       @ 1 4 2 5 3 6 2 5 6
          x = [v([3; 1]), A([2 3]), v(v ~= 8)]               @ 9 7 4 2 7 9
          x = A([true false], [1 1])                         @ 1 1
          x = A(:, [true true] + 0)                          @ 1 1; 4 4
          x = find(isinf([1; -Inf; Inf]) & ~isnan([1; 2; NaN])) @ 2
          x = [zeros(1, 2) ones(1, size(A, 1)) isempty([]) abs(-2) cos(pi)] @ 0 0 1 1 1 2 -1
          x = A; x(:, [1 3]) = x(:, [3 1]) / 2               @ 1.5 2 0.5; 3 5 2
          x = A; y = x; y(1) = 0; A(2) = 0                   @ 1 2 3; 4 5 6
          x = v; x([3 2 1]) = x                              @ 9 8 7
          x = A; x(x(:, 1) > 1, 2:3) = 0; x(1, :) = v'       @ 7 8 9; 4 0 0
          x = A; x(end + 1, :) = v; x(1, 5) = 1              @ 1 2 3 0 1; 4 5 6 0 0; 7 8 9 0 0
          x = A; x(:, 2) = []; x(1, :) = []                  @ 4 6
          x = A; k = find(v > 9); x(k, 1) = x(k, 2)          @ 1 2 3; 4 5 6
          s.a.b(1, :) = v; x = s.a.b                         @ 7 8 9
          pi = 3; x = pi                                     @ 3
          x = 0; if v > 7, x = 1; elseif [], x = 2; elseif v, x = 3; else x = 4; end @ 3
          if (0) x = f(A(end)); for k = v, if k, end, end, else if 1 x = 2; end, end @ 2
          x = 1; if 1, x = 2; elseif nothing, x = 'end'; end @ 2
          [~, ~, REF, ~, I] = idx_bus; c = idx_dcline; x = [REF I c.LOSS1] @ 3 1 17
          [a, b, c, d, e, f, g, h, i, j, k, l] = idx_brch(); x = [k l] @ 11 14
          define_constants; x = [VMIN ANGMIN MU_ANGMAX PC1 APF MU_PMAX COST] @ 13 12 21 11 21 22 5
          """)
  void evaluatesAsMatlabDoes(String statements, String expected) throws IOException {
    assertEquals(expected, evaluate(statements));
  }

  @Test
  void aContinuationIsASpaceAndALineEndsARow() throws IOException {
    assertEquals("1 -2 1; 5 6 7", evaluate("x = [1...\n-2 4 - ... note\n3\n\n5, 6, 7, % 8\n]"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      textBlock =
          """
          x = f(2)              @ 'f' is not a variable
          x = sqrt(1, 2)        @ 'sqrt' is not a variable
          x = A * A'            @ 2 by 3 * 3 by 2 is not evaluated
          x = 1 / v             @ is not evaluated
          x = A + [1 2]         @ do not fit together
          x = sqrt(-1)          @ not a real number
          x = (-8)^(1/3)        @ not a real number
          x = 2^-1^2            @ needs parentheses
          x = [1 2i]            @ Expected a number, but found '2i'
          x = [1.2.3]           @ Expected a number
          x = [v(1)v(2)]        @ Expected a space
          x = [1 'a']           @ Expected numbers
          x = [A v]             @ cannot stand beside
          x = 0:0.1:1           @ whole numbers
          x = A(3, 1)           @ from 1 to 2
          x = A(1.5)            @ from 1 to 6
          x = A(1, 1, 1)        @ one or two subscripts
          x = v(end)            @ needs two subscripts
          A(:, 1) = v           @ 1 by 3 numbers do not fit into 2 by 1
          A(1, 1) = []          @ Only whole rows
          A.b = 1               @ not a struct
          s.a = 1; t = s        @ Only the fields
          if NaN, end           @ neither true nor false
          if 0, else, else, end @ Expected 'end'
          if 1, return, end     @ Expected an assignment
          while 1, end          @ Expected an assignment
          [a, b] = size(A)      @ 'size' is not a variable
          x = zeros(4000, 4000) @ computes more than
          x = 1:1e15            @ more than 1048576 columns
          A(1e6, 1e6) = 1       @ more than 16777216 numbers
          a.b.c.d.e.f.g.h.i.j = 1 @ nested more than 8 deep
          """)
  void refusesWithTheLine(String statement, String cause) {
    assertRefused(statement, cause);
  }

  @Test
  void refusesDeepNestingAndLongWork() {
    for (String opening : List.of("(", "[", "{", "- ", "v(", "abs(", "2^("))
      assertRefused("x = " + opening.repeat(100_000), "nested more than 32 deep");
    assertRefused("if 1 ".repeat(100_000), "nested more than 32 deep");
    assertRefused("A = [A A; A A];".repeat(100), "computes more than");
    assertRefused("B = zeros(300, 300);" + "C = B;".repeat(100), "computes more than");
    assertRefused("x = 1;".repeat(100_000), "more than 65536 statements");
  }

  @Test
  void aLargeTableMayBeConvertedAndEditedOften() throws IOException {
    String table = "B = [" + "1 2 3 4;\n".repeat(50_000) + "];";
    String edits = "B(:, 1:2) = B(:, 1:2) * 2;".repeat(10) + "B(7, 3) = B(7, 3) + 1;".repeat(5000);
    assertEquals("1024 2048 5003 4", evaluate(table + edits + "x = B(7, :)"));
  }

  private String evaluate(String statements) throws IOException {
    Path file = Files.writeString(folder.resolve("case.m"), START + statements + "\nmpc.x = x;\n");
    List<String> rows = new ArrayList<>();
    for (Row row : CaseFile.read(file).required("x")) {
      List<String> cells = new ArrayList<>();
      for (int column = 1; column <= row.length(); column++)
        cells.add(BigDecimal.valueOf(row.number(column)).stripTrailingZeros().toPlainString());
      rows.add(String.join(" ", cells));
    }
    return String.join("; ", rows);
  }

  private void assertRefused(String statement, String cause) {
    String message = assertThrows(BadFileException.class, () -> evaluate(statement)).getMessage();
    assertTrue(message.contains("case.m:2: ") && message.contains(cause), message);
  }
}
