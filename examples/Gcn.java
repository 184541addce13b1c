import dev.weft.*;
import dev.weft.gnn.*;
import dev.weft.tensor.*;

// Kipf and Welling's two-layer graph convolutional network. A whole epoch is one recorded graph.
// usage: Gcn [DIR] [--seed N] [--epochs N] [--json]
// Without a folder it learns a random graph's communities.

static final int HIDDEN = 16;
static final int EPOCHS = 200;
static final double DROPOUT = 0.5;

record Network(SparseTensor graph, SparseTensor features, Tensor first, Tensor second) {
  Tensor logits(UnaryOperator<Tensor> dropout) {
    Tensor hidden = graph.matmul(features.mapValues(dropout).matmul(first)).maximum(0);
    return graph.matmul(dropout.apply(hidden).matmul(second));
  }
}

/** D^-1/2 (A + I) D^-1/2, where any entry counts as one edge in both directions. */
static SparseTensor normalised(SparseTensor adjacency) {
  SparseTensor edges = Structure.symmetric(adjacency.withoutValues(), Aggregation.MAX);
  SparseTensor loops = Structure.withDiagonal(edges, 0);
  Tensor scale = Elementwise.rsqrt(loops.rowLengths().cast(ScalarType.F32));
  return loops.multiply(scale.expandDims(1)).multiply(scale);
}

static SparseTensor withUnitRows(SparseTensor features) {
  Tensor sums = features.mapValues(Tensor::abs).reduce(Aggregation.SUM, 1);
  return features.divide(sums.maximum(Float.MIN_NORMAL).expandDims(1));
}

static Tensor glorot(RandomTensors random, int inputs, int outputs) {
  double limit = Math.sqrt(6.0 / (inputs + outputs));
  return random.uniform(ScalarType.F32, inputs, outputs).multiply(2 * limit).subtract(limit).eval();
}

void main(String[] arguments) {
  List<String> words = new ArrayList<>(List.of(arguments));
  boolean json = words.remove("--json");
  long seed = take(words, "--seed", "-?\\d{1,18}", 0);
  long epochs = take(words, "--epochs", "[2-9]|[1-9]\\d{1,8}", EPOCHS);
  if (words.size() > 1 || words.stream().anyMatch(word -> word.startsWith("--")))
    throw refuse(json, "Expected [DIR] [--seed N] [--epochs N, at least 2] [--json]");
  Device device = Device.best();
  NodeDataset data;
  try {
    data =
        words.isEmpty()
            ? NodeDataset.communities(device, 4, 50, 0.6, seed)
            : NodeDataset.read(device, Path.of(words.getFirst()));
  } catch (IOException e) {
    throw refuse(json, String.valueOf(e.getMessage()));
  }

  RandomTensors random = RandomTensors.of(device, seed);
  Tensor first = glorot(random, data.features().columns(), HIDDEN);
  Tensor second = glorot(random, HIDDEN, data.classes());
  Network network =
      new Network(normalised(data.adjacency()), withUnitRows(data.features()), first, second);
  OptimizerOptions adam = OptimizerOptions.adam(0.01);
  Optimizer firstSteps = Optimizer.of(adam.withWeightDecay(5e-4), first.array());
  Optimizer secondSteps = Optimizer.of(adam, second.array());
  Index training = Index.of(data.training());
  Tensor labels = data.labels().get(training).eval();

  Graph epoch =
      device.record(
          () -> {
            try (Tape tape = Tape.open(device)) {
              Gradients.watch(tape, first, second);
              try (var _ = Scope.open()) {
                Tensor logits = network.logits(x -> random.dropout(x, DROPOUT));
                Gradients.backward(tape, Losses.crossEntropy(logits.get(training), labels));
              }
              firstSteps.step(tape);
              secondSteps.step(tape);
            }
          });
  epoch.replay();
  device.synchronize();
  long start = System.nanoTime();
  for (int i = 1; i < epochs; i++) epoch.replay();
  device.synchronize();
  double micros = (System.nanoTime() - start) / 1e3 / (epochs - 1);

  Tensor right = Reductions.argMax(network.logits(x -> x), 1).equalTo(data.labels());
  double accuracy = right.get(Index.of(data.test())).mean().doubleValue();
  if (json) {
    System.out.printf(
        Locale.ROOT,
        "{\"accuracy\":%.4f,\"epochs\":%d,\"epoch_microseconds\":%.1f,\"device\":\"%s\"}%n",
        accuracy,
        epochs,
        micros,
        device.name());
  } else {
    System.err.printf(Locale.ROOT, "%d epochs of %.1f us on %s%n", epochs, micros, device.name());
    System.out.printf(Locale.ROOT, "accuracy  %.4f%n", accuracy);
  }
  if (words.isEmpty() && epochs >= EPOCHS && accuracy < 0.85)
    throw new AssertionError("It did not learn");
}

/** Removes an option and its number, if that has the right form. */
static long take(List<String> words, String option, String form, long otherwise) {
  int at = words.indexOf(option);
  if (at < 0 || at + 1 == words.size() || !words.get(at + 1).matches(form)) return otherwise;
  words.remove(at);
  return Long.parseLong(words.remove(at));
}

static Error refuse(boolean json, String why) {
  System.err.println(why);
  String quoted = why.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{Cntrl}", " ");
  if (json) IO.println("{\"status\":\"error\",\"error\":\"" + quoted + "\"}");
  System.exit(2);
  return new AssertionError();
}
