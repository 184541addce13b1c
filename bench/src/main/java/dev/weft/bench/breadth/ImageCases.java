package dev.weft.bench.breadth;

import static dev.weft.bench.breadth.Table.with;
import static dev.weft.tensor.ScalarType.U8;

import dev.weft.bench.breadth.Sample.Match;
import dev.weft.bench.breadth.Table.Inputs;
import dev.weft.image.Colours;
import dev.weft.image.Connectivity;
import dev.weft.image.Corners;
import dev.weft.image.Deconvolution;
import dev.weft.image.Distance;
import dev.weft.image.Edges;
import dev.weft.image.Histograms;
import dev.weft.image.Integrals;
import dev.weft.image.Morphology;
import dev.weft.image.Neighbours;
import dev.weft.image.Regions;
import dev.weft.image.Slopes;
import dev.weft.image.Smoothing;
import dev.weft.image.TemplateMatching;
import dev.weft.image.TemplateMeasure;
import dev.weft.image.Warps;
import dev.weft.tensor.Interpolation;
import dev.weft.tensor.Interpolator;
import dev.weft.tensor.Padding;
import dev.weft.tensor.Tensor;
import java.util.List;

/** The cases of the image module. */
final class ImageCases {
  private static final Interpolator LINEAR = Interpolator.of(Interpolation.LINEAR);

  private ImageCases() {}

  static void addTo(Table t) {
    Inputs grey = d -> List.of(d.image(1));
    Inputs bytes = d -> List.of(d.image(1).as(U8).between(0, 256));
    Inputs colour = d -> List.of(d.wide(3, d.side(d.n / 3), d.side(d.n / 3)).between(0, 1));
    Inputs mask = d -> List.of(d.image(4).as(U8).between(0, 2));
    Inputs blurred = d -> List.of(d.image(4), d.wide(5, 5).between(0.04, 0.04));
    Inputs points =
        d -> {
          long length = d.extent(3, 128);
          return List.of(d.wide(d.side(d.n / 4), length), d.wide(4 * d.side(d.n), length));
        };
    t.add("grey", colour, in -> Colours.toGrey(in.x()));
    t.add("to-unit", bytes, in -> Colours.toUnit(in.x()));
    t.add("gaussian", 2, grey, in -> Smoothing.gaussian(in.x(), in.k / 2.0));
    t.add("gaussians", grey, in -> Smoothing.differenceOfGaussians(in.x(), 1, 2));
    t.add("sobel", grey, in -> Edges.sobel(in.x()).magnitude());
    t.add(
        "slopes",
        grey,
        in -> {
          Slopes slopes = Edges.gradient(in.x());
          return with(slopes.x(), slopes.y());
        });
    t.add("harris", d -> List.of(d.image(2)), in -> Corners.harris(in.x(), 1, 0.05));
    t.add("box-maximum", grey, in -> Morphology.maximum(in.x(), Padding.SYMMETRIC, in.k, in.k));
    t.prepared(
        "erode",
        bytes,
        in -> {
          Tensor disk = Morphology.disk(in.device, in.k / 2).eval();
          return () -> Morphology.erode(in.x(), disk);
        });
    t.add("histogram", grey, in -> Histograms.of(in.x(), 1 << in.k, 0, 1));
    t.add("equalize", bytes, in -> Histograms.equalize(in.x()));
    t.add("summed-area", grey, in -> Integrals.summedArea(in.x()));
    t.add("label", mask, Match.MOMENTS, in -> Regions.label(in.x(), Connectivity.FOUR));
    t.add(
        "fill-holes",
        d -> List.of(d.image(64).as(U8).between(0, 2)),
        in -> Regions.fillHoles(in.x()));
    t.add(
        "resize",
        d -> List.of(d.image(4)),
        in -> Warps.resize(in.x(), 2 * in.x().extent(0), 2 * in.x().extent(1), LINEAR));
    t.add("rotate", grey, in -> Warps.rotate(in.x(), 0.5, LINEAR));
    t.add(
        "template",
        d -> List.of(d.image(4), d.wide(2L * d.k, 2L * d.k)),
        in -> TemplateMatching.match(in.x(), in.y(), TemplateMeasure.SSD));
    t.add(
        "richardson-lucy",
        blurred,
        in -> Deconvolution.richardsonLucy(in.x(), in.y(), in.k, Padding.WRAP));
    t.add(
        "neighbours",
        points,
        in -> Neighbours.of(in.x(), in.y(), in.k, Distance.SQUARED_EUCLIDEAN).distances());
  }
}
