package dev.weft.bench.dense;

import dev.weft.tensor.Tensor;
import java.util.Arrays;

/** The reference of {@link Llama#step}, in plain Java and double precision. */
final class HostLlama {
  private HostLlama() {}

  static double[] logits(Llama model, int token, int place) {
    double[] x = model.embedding.get(token).toDoubleArray();
    for (Llama.Layer layer : model.layers) {
      add(x, product(layer.o(), attend(model.sizes, layer, rmsNorm(x, layer.norm1()), place)));
      double[] h = rmsNorm(x, layer.norm2());
      double[] gate = product(layer.gate(), h);
      double[] up = product(layer.up(), h);
      Arrays.setAll(up, i -> up[i] * gate[i] / (1 + Math.exp(-gate[i])));
      add(x, product(layer.down(), up));
    }
    return product(model.unembedding, rmsNorm(x, model.finalNorm));
  }

  private static double[] attend(Llama.Sizes sizes, Llama.Layer layer, double[] h, int place) {
    int head = sizes.head();
    double[] q = rotate(product(layer.q(), h), head, place);
    double[] keys = cacheWith(layer.keys(), rotate(product(layer.k(), h), head, place), place);
    double[] values = cacheWith(layer.values(), product(layer.v(), h), place);
    double[] mixed = new double[q.length];
    for (int n = 0; n < sizes.heads(); n++) {
      int first = n / (sizes.heads() / sizes.sharedHeads()) * sizes.places() * head;
      double total = 0;
      for (int at = first; at <= first + place * head; at += head) {
        double score = 0;
        for (int i = 0; i < head; i++) score += q[n * head + i] * keys[at + i];
        double weight = Math.exp(score / Math.sqrt(head));
        total += weight;
        for (int i = 0; i < head; i++) mixed[n * head + i] += weight * values[at + i];
      }
      for (int i = 0; i < head; i++) mixed[n * head + i] /= total;
    }
    return mixed;
  }

  private static double[] cacheWith(Tensor cache, double[] heads, int place) {
    double[] all = cache.toDoubleArray();
    int places = (int) cache.extent(1);
    int head = (int) cache.extent(2);
    for (int i = 0; i < heads.length; i++)
      all[(i / head * places + place) * head + i % head] = heads[i];
    return all;
  }

  private static double[] rotate(double[] x, int head, int place) {
    int half = head / 2;
    double[] turned = new double[x.length];
    for (int i = 0; i < x.length; i++) {
      double angle = place * Math.pow(Llama.ROTARY_BASE, -(double) (i % half) / half);
      turned[i] =
          x[i] * Math.cos(angle) + (i % head < half ? -x[i + half] : x[i - half]) * Math.sin(angle);
    }
    return turned;
  }

  private static double[] rmsNorm(double[] x, Tensor gain) {
    double squares = Arrays.stream(x).map(v -> v * v).sum() / x.length;
    double[] scaled = gain.toDoubleArray();
    Arrays.setAll(scaled, i -> scaled[i] * x[i] / Math.sqrt(squares + Llama.EPSILON));
    return scaled;
  }

  private static double[] product(Tensor matrix, double[] x) {
    float[] weights = matrix.toFloatArray();
    double[] y = new double[weights.length / x.length];
    for (int row = 0; row < y.length; row++) {
      for (int k = 0; k < x.length; k++) y[row] += weights[row * x.length + k] * x[k];
    }
    return y;
  }

  private static void add(double[] x, double[] y) {
    Arrays.setAll(x, i -> x[i] + y[i]);
  }
}
