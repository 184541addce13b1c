package dev.weft.testing;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles the Java snippets of Markdown pages.
 *
 * <p>A snippet with a {@code void main} is a whole program. Any other is the body of a method that
 * has Weft's packages imported and a {@code device}. What else it uses is declared on the line
 * before it, as in {@code <!-- given: F32Array x, y; void step(int n) -->}. Three dots may stand
 * for the body of a lambda or a loop.
 */
public final class Manual {
  private static final Pattern SNIPPET =
      Pattern.compile("(?ms)^(?:<!-- given: ([^\\n]*) -->\\n)? *```java\\n(.*?)^ *```$");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;");
  private static final Pattern OMISSION =
      Pattern.compile("(?<=-> )(\\.\\.\\.|…)|\\{ (\\.\\.\\.|…) \\}");

  private Manual() {}

  /** Its lines have the numbers that they have on the page. */
  private static final class Snippet extends SimpleJavaFileObject {
    private final Path page;
    private final String source;

    Snippet(Path page, String name, String source) {
      super(URI.create("string:///" + name + ".java"), Kind.SOURCE);
      this.page = page;
      this.source = source;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return source;
    }
  }

  /** Fails with the page and the line of each error. */
  public static void compile(List<Path> pages, List<String> packages, Path output)
      throws IOException {
    String imports =
        packages.stream().map(name -> "import " + name + ".*;").collect(joining())
            + "import module java.base;";
    List<Snippet> snippets = new ArrayList<>();
    for (Path page : pages) {
      String text = Files.readString(page).replace("\r\n", "\n");
      for (Matcher found = SNIPPET.matcher(text); found.find(); ) {
        String name = "Snippet" + snippets.size();
        String before = text.substring(0, found.start(2)).replaceAll("[^\n]+", "");
        String code = before + found.group(2);
        if (!code.contains("void main(")) code = imports + asMethod(name, found.group(1), code);
        snippets.add(new Snippet(page, name, code));
      }
    }
    assertFalse(snippets.isEmpty(), "The pages have no snippets");
    DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
    List<String> options =
        List.of(
            "-proc:none", "-d", output.toString(), "-cp", System.getProperty("java.class.path"));
    ToolProvider.getSystemJavaCompiler()
        .getTask(null, null, problems, options, null, snippets)
        .call();
    assertEquals(
        "",
        problems.getDiagnostics().stream()
            .filter(problem -> problem.getKind() == Diagnostic.Kind.ERROR)
            .map(Manual::describe)
            .collect(joining("\n")));
  }

  private static String asMethod(String name, String given, String code) {
    String imports = IMPORT.matcher(code).results().map(MatchResult::group).collect(joining());
    String members =
        Stream.of(("Device device;" + (given == null ? "" : given)).split("; ?"))
            .map(member -> member.matches("[^({=]*\\(.*\\)") ? "abstract " + member : member)
            .collect(joining(";"));
    String body =
        OMISSION.matcher(IMPORT.matcher(code).replaceAll("")).replaceAll("{ throw null; }");
    return "%s abstract class %s { %s; void snippet() throws Exception { %s } }"
        .formatted(imports, name, members, body);
  }

  private static String describe(Diagnostic<? extends JavaFileObject> problem) {
    String page = problem.getSource() instanceof Snippet snippet ? snippet.page.toString() : "";
    return page + ":" + problem.getLineNumber() + ": " + problem.getMessage(Locale.ROOT);
  }
}
