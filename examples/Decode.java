import com.google.gson.*;
import dev.weft.*;
import dev.weft.tensor.*;
import dev.weft.tensor.Attention; // Not the example of that name.

// Generates token ids greedily with a Llama model, as Hugging Face saves it. A step is one graph.
// usage: Decode [DIR] [--prompt 1,2,3] [--tokens N] [--logits FILE.npy] [--bits 4|8] [--random]
// --logits writes the prompt's logits, and --bits quantizes the linear layers. --random first saves
// a small model with random weights in DIR, which must be new. That is the default without DIR.

static final class Llama {
  final Device device;
  final JsonObject config;
  final Map<String, Tensor> weights;
  final Map<String, QuantizedMatrix> quantized = new HashMap<>();
  final Map<String, Tensor> caches = new HashMap<>();
  final String head;
  final int headSize;
  final Tensor frequencies;
  final long capacity;

  Llama(Device device, Path folder, long capacity) throws IOException {
    this.device = device;
    this.capacity = capacity;
    config =
        JsonParser.parseString(Files.readString(folder.resolve("config.json"))).getAsJsonObject();
    if (!field(config, "model_type", "none").equals("llama")
        || !field(config, "hidden_act", "silu").equals("silu"))
      throw new IllegalArgumentException(folder + " has no Llama model with SiLU");
    try (Safetensors checkpoint = Safetensors.open(folder)) {
      weights = new HashMap<>(checkpoint.readAll(device));
    }
    boolean tied = field(config, "tie_word_embeddings", "false").equals("true");
    head = tied ? "model.embed_tokens" : "lm_head";
    int heads = size("num_attention_heads", 32);
    headSize = size("head_dim", size("hidden_size", 4096) / heads);
    frequencies = Tensor.of(device, frequencies());
    long[] shape = {size("num_key_value_heads", heads), capacity, headSize};
    for (int layer = 0; layer < size("num_hidden_layers", 32); layer++) {
      for (String part : List.of("k", "v"))
        caches.put(part + layer, Tensors.zeros(device, weight(head).type(), shape));
    }
  }

  int size(String name, int otherwise) {
    return (int) number(config, name, otherwise);
  }

  Tensor weight(String name) {
    Tensor weight = weights.get(name + ".weight");
    if (weight == null) throw new IllegalArgumentException("The checkpoint lacks " + name);
    return weight;
  }

  void quantize(int bits) {
    for (String name : List.copyOf(weights.keySet())) {
      if (!name.endsWith("_proj.weight")) continue;
      try (Tensor matrix = weights.remove(name)) {
        quantized.put(
            name, QuantizedMatrix.quantize(matrix, bits, bits == 8 ? matrix.extent(1) : 32));
      }
    }
  }

  /** The rotary embedding's angle per position for each element of a head, negated in one half. */
  float[] frequencies() {
    JsonObject rope = new JsonObject();
    for (String name : List.of("rope_scaling", "rope_parameters")) {
      if (config.get(name) instanceof JsonObject given) rope = given;
    }
    double theta = number(rope, "rope_theta", number(config, "rope_theta", 10000));
    float[] all = new float[headSize];
    for (int i = 0; i < headSize / 2; i++) {
      double frequency = Math.pow(theta, -2.0 * i / headSize);
      double kept =
          switch (field(rope, "rope_type", field(rope, "type", "default"))) {
            case "default" -> 1;
            case "linear" -> 0;
            case "llama3" -> {
              double turns =
                  number(rope, "original_max_position_embeddings", 8192) * frequency / Math.TAU;
              double low = number(rope, "low_freq_factor", 1);
              yield Math.clamp((turns - low) / (number(rope, "high_freq_factor", 4) - low), 0, 1);
            }
            default -> throw new IllegalArgumentException("Unknown rotary embedding " + rope);
          };
      all[i + headSize / 2] = (float) (frequency * (kept + (1 - kept) / number(rope, "factor", 1)));
      all[i] = -all[i + headSize / 2];
    }
    return all;
  }

  /** The last hidden states of tokens at these positions, whose keys and values it caches. */
  Tensor states(Tensor tokens, Tensor positions) {
    Tensor x = weight("model.embed_tokens").get(Index.of(tokens));
    Tensor angles = positions.cast(ScalarType.F32).expandDims(1).multiply(frequencies);
    Tensor cos = Elementwise.cos(angles).cast(x.type());
    Tensor sin = Elementwise.sin(angles).cast(x.type());
    UnaryOperator<Tensor> rotate =
        h -> h.multiply(cos).add(Shapes.roll(h, headSize / 2, -1).multiply(sin));
    Tensor seen = Tensors.range(device, capacity).lessOrEqual(positions.expandDims(1));
    for (int layer = 0; layer < size("num_hidden_layers", 32); layer++) {
      try (var _ = Scope.open()) {
        String name = "model.layers." + layer + ".";
        Tensor h = norm(x, name + "input_layernorm");
        Tensor keys = caches.get("k" + layer);
        Tensor values = caches.get("v" + layer);
        keys.set(
            rotate.apply(heads(h, name + "self_attn.k_proj")), Index.all(), Index.of(positions));
        values.set(heads(h, name + "self_attn.v_proj"), Index.all(), Index.of(positions));
        Tensor queries = rotate.apply(heads(h, name + "self_attn.q_proj"));
        h = Attention.of(queries, keys, values, AttentionOptions.defaults().withMask(seen));
        x =
            x.add(
                linear(h.transpose(1, 0, 2).reshape(tokens.size(), -1), name + "self_attn.o_proj"));
        h = norm(x, name + "post_attention_layernorm");
        h =
            Elementwise.silu(linear(h, name + "mlp.gate_proj"))
                .multiply(linear(h, name + "mlp.up_proj"));
        x = x.add(linear(h, name + "mlp.down_proj")).keep();
      }
    }
    return norm(x, "model.norm");
  }

  Tensor logits(Tensor states) {
    return linear(states, head);
  }

  Tensor heads(Tensor x, String name) {
    return linear(x, name).reshape(x.extent(0), -1, headSize).transpose(1, 0, 2);
  }

  Tensor norm(Tensor x, String name) {
    return Normalization.rmsNorm(x, weight(name), number(config, "rms_norm_eps", 1e-6));
  }

  Tensor linear(Tensor x, String name) {
    QuantizedMatrix small = quantized.get(name + ".weight");
    Tensor y = small != null ? small.linear(x) : x.matmul(weight(name).transpose());
    Tensor bias = weights.get(name + ".bias");
    return bias == null ? y : y.add(bias);
  }
}

static String field(JsonObject object, String name, String otherwise) {
  return object.get(name) instanceof JsonPrimitive value ? value.getAsString() : otherwise;
}

static double number(JsonObject object, String name, double otherwise) {
  return object.get(name) instanceof JsonPrimitive value ? value.getAsDouble() : otherwise;
}

void main(String[] arguments) throws IOException {
  List<String> words = new ArrayList<>(List.of(arguments));
  long[] prompt =
      Stream.of(take(words, "--prompt", "1,2,3").split(",", -1))
          .mapToLong(Long::parseLong)
          .toArray();
  int count = Integer.parseInt(take(words, "--tokens", "16"));
  String logits = take(words, "--logits", "");
  String bits = take(words, "--bits", "");
  boolean random = words.remove("--random") || words.isEmpty();
  if (words.size() > 1 || count < 1)
    throw new IllegalArgumentException(
        "Expected [DIR] [--prompt 1,2,3] [--tokens N] [--logits FILE] [--bits 4|8] [--random]");
  Device device = Device.best();
  Path folder = words.isEmpty() ? Files.createTempDirectory("llama") : Path.of(words.getFirst());
  if (random) saveRandomModel(device, words.isEmpty() ? folder : Files.createDirectory(folder));
  Llama model = new Llama(device, folder, prompt.length + count);
  if (words.isEmpty()) {
    for (File file : folder.toFile().listFiles()) Files.delete(file.toPath());
    Files.delete(folder);
  }
  if (!bits.isEmpty()) model.quantize(Integer.parseInt(bits));
  long vocabulary = model.weight("model.embed_tokens").extent(0);
  if (LongStream.of(prompt).anyMatch(token -> token < 0 || token >= vocabulary))
    throw new IllegalArgumentException("A token's id is from 0 to " + (vocabulary - 1));

  Tensor tokens = Tensor.of(device, Arrays.copyOf(prompt, prompt.length + count));
  try (var _ = Scope.open()) {
    Tensor states = model.states(Tensor.of(device, prompt), Tensors.range(device, prompt.length));
    if (!logits.isEmpty())
      NumpyFiles.write(Path.of(logits), model.logits(states).cast(ScalarType.F32));
    tokens.set(Reductions.argMax(model.logits(states.get(-1))), Index.at(prompt.length));
  }

  // The position lives on the device, so that one graph serves every step.
  Tensor position = Tensor.of(device, new long[] {prompt.length});
  Graph step =
      device.record(
          () -> {
            try (var _ = Scope.open()) {
              Tensor states = model.states(tokens.get(Index.of(position)), position);
              Tensor next = Reductions.argMax(model.logits(states), 1);
              position.set(position.add(1));
              tokens.set(next, Index.of(position));
            }
          });
  if (count > 1) step.replay();
  device.synchronize();
  long start = System.nanoTime();
  for (int i = 2; i < count; i++) step.replay();
  long[] generated = tokens.get(Index.from(prompt.length)).toLongArray();
  double micros = (System.nanoTime() - start) / 1e3 / (count - 2);
  if (count > 2) System.err.printf(Locale.ROOT, "%.1f us a token on %s%n", micros, device.name());
  IO.println(LongStream.of(generated).mapToObj(Long::toString).collect(Collectors.joining(",")));

  if (!random) return;
  // One pass over the whole text must find each token the best, but for rounding.
  Tensor all = model.logits(model.states(tokens, Tensors.range(device, tokens.size())));
  Tensor before = all.get(Index.range(prompt.length - 1, -1));
  Tensor chosen = Indexing.takeAlongAxis(before, Tensor.of(device, generated, count, 1), 1);
  if (!(before.subtract(chosen).max().doubleValue() < 0.25))
    throw new AssertionError("The steps disagree with one pass");
}

static void saveRandomModel(Device device, Path folder) throws IOException {
  Files.writeString(
      folder.resolve("config.json"),
      """
      {"model_type": "llama", "vocab_size": 100, "hidden_size": 32, "intermediate_size": 64,
       "num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1}
      """);
  RandomTensors random = RandomTensors.of(device, 1);
  Map<String, Tensor> weights = new TreeMap<>();
  BiConsumer<String, long[]> draw =
      (name, shape) -> {
        Tensor values = random.normal(ScalarType.BF16, shape);
        weights.put(name + ".weight", values.multiply(0.2).add(shape.length == 1 ? 1 : 0));
      };
  for (String name : List.of("model.embed_tokens", "lm_head"))
    draw.accept(name, new long[] {100, 32});
  draw.accept("model.norm", new long[] {32});
  String layer = "model.layers.0.";
  for (String name : List.of("input", "post_attention"))
    draw.accept(layer + name + "_layernorm", new long[] {32});
  for (String name : List.of("q", "k", "v", "o"))
    draw.accept(
        layer + "self_attn." + name + "_proj", new long[] {"kv".contains(name) ? 16 : 32, 32});
  for (String name : List.of("gate", "up"))
    draw.accept(layer + "mlp." + name + "_proj", new long[] {64, 32});
  draw.accept(layer + "mlp.down_proj", new long[] {32, 64});
  Path index = folder.resolve("model.safetensors.index.json");
  Safetensors.writeSharded(index, weights, Map.of("format", "pt"), 20_000);
}

/** Removes an option and gives its value. */
static String take(List<String> words, String option, String otherwise) {
  int at = words.indexOf(option);
  if (at < 0) return otherwise;
  if (at + 1 == words.size()) throw new IllegalArgumentException(option + " needs a value");
  words.remove(at);
  return words.remove(at);
}
