import dev.weft.*;
import dev.weft.gnn.*;
import dev.weft.tensor.*;

// GraphSAGE with max aggregation, trained on small batches whose neighbours are sampled.
// usage: GraphSage [DIR] [EPOCHS]      Without a folder it learns a random graph's communities.

static final int HIDDEN = 32;
static final int BATCH = 64;
static final int EPOCHS = 20;

/** Joins a node's own state with the greatest of its neighbours' messages. */
record Layer(Tensor own, Tensor message, Tensor pooled) {
  static Layer of(RandomTensors random, int inputs, int outputs) {
    return new Layer(
        weights(random, inputs, outputs),
        weights(random, inputs, HIDDEN),
        weights(random, HIDDEN, outputs));
  }

  static Tensor weights(RandomTensors random, int inputs, int outputs) {
    return random.normal(ScalarType.F32, inputs, outputs).multiply(Math.sqrt(1.0 / inputs)).eval();
  }

  /** The states are those of the hop's nodes, of which its seeds are the first. */
  Tensor apply(Subgraph hop, Tensor states) {
    Tensor greatest = hop.adjacency().matmul(states.matmul(message).maximum(0), Aggregation.MAX);
    return states.get(Index.to(hop.adjacency().rows())).matmul(own).add(greatest.matmul(pooled));
  }

  Stream<DeviceArray<?>> arrays() {
    return Stream.of(own, message, pooled).map(Tensor::array);
  }
}

record Network(Sampler sampler, SparseTensor features, Layer first, Layer second) {
  Tensor logits(Tensor nodes, int fanOut, UnaryOperator<Tensor> dropout) {
    Subgraph near = sampler.oneHop(nodes, fanOut);
    Subgraph far = sampler.oneHop(near.nodes(), fanOut);
    Tensor inputs =
        Structure.selectRows(features, Index.of(far.nodes())).mapValues(dropout).toDense();
    return second.apply(near, dropout.apply(first.apply(far, inputs).maximum(0)));
  }
}

void main(String[] arguments) {
  Device device = Device.best();
  List<String> words = new ArrayList<>(List.of(arguments));
  int epochs =
      !words.isEmpty() && words.getLast().matches("\\d{1,9}")
          ? Integer.parseInt(words.removeLast())
          : EPOCHS;
  NodeDataset data;
  try {
    if (words.size() > 1) throw new IOException("Expected [DIR] [EPOCHS]");
    data =
        words.isEmpty()
            ? NodeDataset.communities(device, 4, 50, 0.7, 0)
            : NodeDataset.read(device, Path.of(words.getFirst()));
  } catch (IOException e) {
    System.err.println(e.getMessage());
    System.exit(2);
    return;
  }

  RandomTensors random = RandomTensors.of(device, 0);
  Layer first = Layer.of(random, data.features().columns(), HIDDEN);
  Layer second = Layer.of(random, HIDDEN, data.classes());
  Network network =
      new Network(Sampler.of(data.adjacency().withoutValues(), 0), data.features(), first, second);
  DeviceArray<?>[] weights =
      Stream.concat(first.arrays(), second.arrays()).toArray(DeviceArray<?>[]::new);
  Optimizer adam = Optimizer.of(OptimizerOptions.adam(0.01).withWeightDecay(5e-3), weights);

  long count = data.training().size();
  for (int epoch = 0; epoch < epochs; epoch++) {
    try (var _ = Scope.open()) {
      Tensor shuffled = data.training().get(Index.of(random.permutation(count))).eval();
      for (long done = 0; done < count; done += BATCH) {
        try (Tape tape = Tape.open(device)) {
          tape.watch(weights);
          try (var _ = Scope.open()) {
            Tensor batch = shuffled.get(Index.range(done, Math.min(done + BATCH, count)));
            Tensor logits = network.logits(batch, 5, x -> random.dropout(x, 0.5));
            Gradients.backward(
                tape, Losses.crossEntropy(logits, data.labels().get(Index.of(batch))));
          }
          adam.step(tape);
        }
      }
    }
  }

  Tensor guesses = Reductions.argMax(network.logits(data.test(), Sampler.ALL, x -> x), 1);
  double accuracy = guesses.equalTo(data.labels().get(Index.of(data.test()))).mean().doubleValue();
  System.out.printf(Locale.ROOT, "accuracy  %.4f%n", accuracy);
  if (arguments.length == 0 && accuracy < 0.85) throw new AssertionError("It did not learn");
}
