package dev.weft.internal.io;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPInputStream;

/** Reads files as people save them. The first bytes decide, whatever the name. */
public final class InputFiles {
  private static final int BUFFER = 1 << 16;

  private InputFiles() {}

  /** The stream's bytes, through a {@link GZIPInputStream} if they are gzip. */
  public static InputStream inflated(InputStream raw) throws IOException {
    InputStream bytes = new BufferedInputStream(raw);
    return firstTwo(bytes) == 0x1F8B ? new GZIPInputStream(bytes, BUFFER) : bytes;
  }

  /** The inflated bytes as text, which is UTF-16 if it begins with that byte order mark. */
  public static Reader text(InputStream raw, Charset otherwise) throws IOException {
    InputStream bytes = new BufferedInputStream(inflated(raw));
    int mark = firstTwo(bytes);
    return new InputStreamReader(
        bytes, mark == 0xFFFE || mark == 0xFEFF ? StandardCharsets.UTF_16 : otherwise);
  }

  private static int firstTwo(InputStream bytes) throws IOException {
    bytes.mark(2);
    int both = bytes.read() << Byte.SIZE | bytes.read();
    bytes.reset();
    return both;
  }
}
