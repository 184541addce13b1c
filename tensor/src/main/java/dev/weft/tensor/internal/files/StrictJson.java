package dev.weft.tensor.internal.files;

import static dev.weft.tensor.internal.files.TensorFiles.printable;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import dev.weft.internal.io.Heap;
import java.io.EOFException;
import java.io.IOException;
import java.io.StringReader;
import java.lang.foreign.MemorySegment;
import java.nio.charset.CharacterCodingException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** Gson's reader without its conversions between types, and with no key twice in an object. */
final class StrictJson {
  /** The limit of the safetensors package. */
  static final int MAX_BYTES = 100_000_000;

  /** The most heap that a byte of text comes to, as it does in a map of short strings. */
  private static final int HEAP_PER_BYTE = 24;

  /** Takes or skips the value of a key. */
  interface Member {
    void read(StrictJson json, String key) throws IOException;
  }

  private final JsonReader in;

  private StrictJson(String text) {
    in = new JsonReader(new StringReader(text));
    in.setStrictness(Strictness.STRICT);
  }

  /** Reads a text that is one object. */
  static void read(MemorySegment text, Member member) throws IOException {
    long bytes = text.byteSize();
    if (bytes > MAX_BYTES)
      throw new IOException("its JSON has " + bytes + " bytes, and the limit is " + MAX_BYTES);
    if (!Heap.holds((double) bytes * HEAP_PER_BYTE))
      throw new IOException("its JSON may need " + Heap.shortage());
    try {
      StrictJson json = new StrictJson(UTF_8.newDecoder().decode(text.asByteBuffer()).toString());
      json.object(member);
      json.expect(JsonToken.END_DOCUMENT, "the end");
    } catch (CharacterCodingException e) {
      throw new IOException("its JSON is not in UTF-8", e);
    } catch (MalformedJsonException | EOFException e) {
      // The rest of Gson's message is advice for programmers.
      String place =
          ("" + e.getMessage()).replaceFirst("(?s).*?( at line \\d+ column \\d+|$).*", "$1");
      throw new IOException("its JSON is malformed" + place, e);
    }
  }

  void object(Member member) throws IOException {
    expect(JsonToken.BEGIN_OBJECT, "an object");
    in.beginObject();
    for (Set<String> keys = new HashSet<>(); in.hasNext(); ) {
      String key = in.nextName();
      if (!keys.add(key)) throw new IOException("it has the key '" + printable(key) + "' twice");
      member.read(this, key);
    }
    in.endObject();
  }

  /** An object of strings, or null for none. */
  Map<String, String> strings() throws IOException {
    Map<String, String> strings = new LinkedHashMap<>();
    if (in.peek() == JsonToken.NULL) skip();
    else object((_, key) -> strings.put(key, string()));
    return strings;
  }

  String string() throws IOException {
    expect(JsonToken.STRING, "a string");
    return in.nextString();
  }

  long[] counts() throws IOException {
    expect(JsonToken.BEGIN_ARRAY, "an array");
    LongStream.Builder counts = LongStream.builder();
    for (in.beginArray(); in.hasNext(); ) {
      expect(JsonToken.NUMBER, "a number");
      String number = in.nextString();
      if (!number.matches("\\d{1,18}")) throw unexpected("a count", printable(number));
      counts.add(Long.parseLong(number));
    }
    in.endArray();
    return counts.build().toArray();
  }

  void skip() throws IOException {
    in.skipValue();
  }

  private void expect(JsonToken token, String what) throws IOException {
    if (in.peek() != token)
      throw unexpected(what, in.peek().name().replace("BEGIN_", "").toLowerCase(Locale.ROOT));
  }

  private IOException unexpected(String wanted, String found) {
    return new IOException(
        "its JSON needs %s at %s, but has: %s"
            .formatted(wanted, printable(in.getPreviousPath()), found));
  }
}
