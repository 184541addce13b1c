package dev.weft.internal.compiler.cache;

import dev.weft.internal.compiler.frontend.Bindings;
import dev.weft.internal.compiler.frontend.Transcript;
import dev.weft.internal.compiler.frontend.Translation;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.passes.DeadCode;
import dev.weft.internal.io.DiskCache;
import dev.weft.internal.lang.Body;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Translates kernels, unless an earlier process has. An entry has a {@link Transcript} and the IR
 * that came of it, and is used only if this launch gives all the same answers. At the first other
 * answer, the answers so far name the entry to go on with.
 */
public final class TranslationCache {
  private static final long MAX_BYTES = 64L << 20;

  /** In place of a question's number: all answers agree, or two names have met by chance. */
  private static final int NONE = -1;

  private static final int UNRELATED = -2;

  private final DiskCache files;
  private final Function<Class<?>, @Nullable String> versions;

  /** Of the compiler and of the JDK's classes, or null if that is not known. */
  private final @Nullable String build;

  private final AtomicLong hits = new AtomicLong();

  /** For the classes of jars, in Weft's usual folder. */
  public TranslationCache() {
    this(DiskCache.standardRoot(), Jars::versionOf);
  }

  /** {@code versions} gives a text that changes with a class's code, or null. */
  public TranslationCache(Path root, Function<Class<?>, @Nullable String> versions) {
    files = new DiskCache(root.resolve("translations"), MAX_BYTES);
    this.versions = versions;
    String own = versions.apply(Translation.class);
    build =
        own == null
            ? null
            : String.join(
                " ", own, System.getProperty("java.vendor"), Runtime.version().toString());
  }

  /** How many translations it has spared. */
  public long hits() {
    return hits.get();
  }

  /** Like {@link Translation#of}. */
  public Translation translate(
      Body body, Bindings bindings, Form form, Machine machine, boolean differentiates) {
    if (build == null || versions.apply(body.kernel().getClass()) == null)
      return Translation.of(bindings, form, machine, differentiates, DeadCode::remove);
    Search search =
        new Search(
            new Transcript(bindings, versions), setting(body, form, machine, differentiates));
    Translation found = search.find(form);
    if (found != null) {
      hits.incrementAndGet();
      return found;
    }
    Transcript transcript = new Transcript(bindings, versions);
    Translation made = Translation.of(transcript, form, machine, differentiates, DeadCode::remove);
    if (transcript.isComplete() && Jars.areAsAtTheStart()) store(search, transcript, made);
    return made;
  }

  private String setting(Body body, Form form, Machine machine, boolean differentiates) {
    StringBuilder text = new StringBuilder(build).append(' ');
    text.append(Transcript.nameOf(body.kernel().getClass())).append(' ').append(form.domain());
    for (int number :
        new int[] {form.blockSize(), form.minBlocks(), machine.waveSize(), machine.sharedBytes()})
      text.append(' ').append(number);
    text.append(form.resident()).append(machine.keepsChecks()).append(differentiates);
    for (Feature feature : Feature.values()) text.append(machine.has(feature) ? '+' : '-');
    return text.toString();
  }

  private void store(Search search, Transcript transcript, Translation made) {
    Output out = new Output();
    out.text(search.setting);
    out.number(transcript.entries().size());
    for (Transcript.Entry entry : transcript.entries()) {
      out.number(entry.question().size());
      for (String word : entry.question()) out.text(word);
      out.text(entry.answer());
    }
    out.flag(made.runsAsJava());
    try {
      new KernelOutput(out, transcript).write(made.kernel());
      files.write(search.name, out.bytes());
    } catch (KernelOutput.Unstorable _) {
      // It will be translated again.
    }
  }

  private final class Search {
    final String setting;

    /** The entry that it looks at, and in the end the one that is missing. */
    String name = "";

    private final Transcript transcript;

    Search(Transcript transcript, String setting) {
      this.transcript = transcript;
      this.setting = setting;
    }

    @Nullable Translation find(Form form) {
      try {
        for (int answered = 0; ; ) {
          name = nameAfter(answered);
          Optional<byte[]> stored = files.read(name);
          if (stored.isEmpty()) return null;
          Input in = new Input(stored.get());
          int differs = in.text().equals(setting) ? firstOtherAnswer(in) : UNRELATED;
          if (differs == NONE) {
            boolean runsAsJava = in.flag();
            return Translation.of(
                transcript, new KernelInput(in, transcript).read(form), runsAsJava);
          }
          if (differs < answered) return null;
          answered = differs + 1;
        }
      } catch (ReflectiveOperationException | RuntimeException | LinkageError _) {
        // The evaluator will say what is wrong, if anything is.
        return null;
      }
    }

    /** The number of the first question that has another answer now. */
    private int firstOtherAnswer(Input in) throws ReflectiveOperationException {
      List<Transcript.Entry> own = transcript.entries();
      int count = in.number();
      for (int number = 0; number < count; number++) {
        String[] words = new String[in.number()];
        for (int i = 0; i < words.length; i++) words[i] = in.text();
        List<String> question = List.of(words);
        if (number == own.size()) transcript.ask(question);
        Transcript.Entry now = own.get(number);
        if (!transcript.isComplete() || !now.question().equals(question)) return UNRELATED;
        if (!now.answer().equals(in.text())) return number;
      }
      return own.size() == count ? NONE : UNRELATED;
    }

    private String nameAfter(int answered) {
      StringBuilder text = new StringBuilder(setting);
      for (Transcript.Entry entry : transcript.entries().subList(0, answered))
        text.append('\n').append(entry.answer());
      return DiskCache.checksum(text.toString().getBytes(StandardCharsets.UTF_8)) + "-ir";
    }
  }
}
