import dev.weft.*;

static final int ROWS = 25;
static final int COLUMNS = 78;
static final int LIMIT = 200;
static final String SHADES = " .:-=+*#%";

/** The steps before a point leaves the Mandelbrot set. It runs in the kernel and on the host. */
static int escapeTime(int row, int column) {
  double real = -2.1 + 2.8 * column / COLUMNS;
  double imaginary = -1.2 + 2.4 * row / (ROWS - 1);
  double x = 0;
  double y = 0;
  int steps = 0;
  while (steps < LIMIT && x * x + y * y <= 4) {
    double next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
    steps++;
  }
  return steps;
}

void main() {
  // A kernel can write to a plain Java array: it is copied to the device and back.
  int[] times = new int[ROWS * COLUMNS];
  Device.best().forEach(ROWS, COLUMNS, (r, c) -> times[r * COLUMNS + c] = escapeTime(r, c));

  for (int row = 0; row < ROWS; row++) {
    var line = new StringBuilder();
    for (int column = 0; column < COLUMNS; column++) {
      int time = times[row * COLUMNS + column];
      // Every device rounds as Java does, so even this chaotic loop agrees exactly.
      if (time != escapeTime(row, column))
        throw new AssertionError("The device differs from Java at " + row + ", " + column);
      line.append(time == LIMIT ? '@' : SHADES.charAt(Math.min(time / 3, SHADES.length() - 1)));
    }
    IO.println(line);
  }
}
