import dev.weft.*;

/** One generation of Conway's Game of Life on a torus: a stencil over two indices. */
static void step(I8Array from, I8Array to, int side) {
  from.device()
      .forEach(
          side,
          side,
          (row, column) -> {
            int around = 0;
            for (int r = row - 1; r <= row + 1; r++) {
              for (int c = column - 1; c <= column + 1; c++) {
                around += from.get(Math.floorMod(r, side), Math.floorMod(c, side));
              }
            }
            boolean alive = around == 3 || (around == 4 && from.get(row, column) == 1);
            to.set(row, column, (byte) (alive ? 1 : 0));
          });
}

static byte[] glider(int side, int corner) {
  byte[] cells = new byte[side * side];
  for (int[] cell : new int[][] {{0, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}}) {
    cells[(corner + cell[0]) % side * side + (corner + cell[1]) % side] = 1;
  }
  return cells;
}

void main(String[] arguments) {
  Device device = Device.best();
  int side = 64;
  int distance = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 25;
  // A glider moves one cell along the diagonal in four generations.
  int generations = 4 * distance;
  try (var _ = Scope.open()) {
    I8Array even = I8Array.of(device, glider(side, 0)).reshape(side, side);
    I8Array odd = I8Array.zeros(device, side, side);
    for (int generation = 0; generation < generations; generation += 2) {
      step(even, odd, side);
      step(odd, even, side);
    }

    if (!Arrays.equals(even.toArray(), glider(side, distance)))
      throw new AssertionError("The glider is lost");
    IO.println("On %s, a glider moved %d cells".formatted(device, distance));
  }
}
