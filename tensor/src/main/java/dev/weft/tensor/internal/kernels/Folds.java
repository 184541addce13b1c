package dev.weft.tensor.internal.kernels;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.F32;
import static dev.weft.tensor.internal.elements.ElementType.I64;
import static dev.weft.tensor.internal.elements.ElementType.U64;

import dev.weft.parallel.Monoid;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The arithmetic of each {@link Reduction}. */
public final class Folds {
  private static final Map<Reduction, Map<ElementType, Accumulator<Object>>> ACCUMULATORS =
      new ConcurrentHashMap<>();

  private Folds() {}

  public static Fold<Object> of(Reduction reduction, ElementType type) {
    if (isScaled(reduction, type)) return ScaledProduct.fold(type);
    BinaryOp op = operator(reduction);
    ElementType working = widens(reduction, type) ? F32 : type;
    Fold<Object> plain =
        Fold.of(working.boxes(), identity(reduction, working), (a, b) -> op.apply(working, a, b));
    return widens(reduction, type) ? plain.with(Monoid.sum(type.boxes())) : plain;
  }

  /** For elements of the type that they are combined in. */
  public static Accumulator<Object> accumulator(Reduction reduction, ElementType type) {
    return ACCUMULATORS
        .computeIfAbsent(reduction, _ -> new ConcurrentHashMap<>())
        .computeIfAbsent(
            type,
            _ ->
                isScaled(reduction, type)
                    ? new Accumulator<>(
                        (element, _) -> ScaledProduct.factor(type, element),
                        of(reduction, type),
                        total -> ScaledProduct.value(type, total))
                    : new Accumulator<>(
                        (element, _) -> element, of(reduction, type), total -> total));
  }

  public static ElementType resultType(Reduction reduction, ElementType input) {
    return switch (reduction) {
      case SUM, PRODUCT -> input.isUnsigned() ? U64 : input.isExact() ? I64 : input;
      case MIN, MAX -> input;
      case ALL, ANY -> BOOL;
      case COUNT -> I64;
    };
  }

  /** The element that changes no result. */
  public static Object identity(Reduction reduction, ElementType type) {
    return switch (reduction) {
      case SUM, ANY, COUNT -> type.fromLong(0);
      case PRODUCT, ALL -> type.fromLong(1);
      case MIN -> type.extreme(true);
      case MAX -> type.extreme(false);
    };
  }

  /** Whether the fold widens this type by itself, so that results need no wider copy. */
  public static boolean widens(Reduction reduction, ElementType type) {
    return reduction == Reduction.SUM && type.widened() == F32;
  }

  /** Whether the fold of this type combines {@link ScaledProduct}'s factors. */
  public static boolean isScaled(Reduction reduction, ElementType type) {
    return reduction == Reduction.PRODUCT && !type.isExact();
  }

  private static BinaryOp operator(Reduction reduction) {
    return switch (reduction) {
      case SUM, COUNT -> BinaryOp.ADD;
      case PRODUCT -> BinaryOp.MULTIPLY;
      case MIN -> BinaryOp.MINIMUM;
      case MAX -> BinaryOp.MAXIMUM;
      case ALL -> BinaryOp.AND;
      case ANY -> BinaryOp.OR;
    };
  }
}
