package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Value;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Marks the result of a method that has its own derivative, in a kernel that is differentiated. */
final class OwnDerivatives {
  private static final String ANNOTATION = "Ldev/weft/Derivative;";

  private final Evaluation cx;

  OwnDerivatives(Evaluation cx) {
    this.cx = cx;
  }

  /** {@code Math.round} is a step, which the JDK takes on the bits. */
  List<Sym> passed(Class<?> owner, String name, List<Sym> arguments) {
    return cx.differentiates() && owner == Math.class && name.equals("round")
        ? List.of(Sym.of(detach(cx.out, cx.scalar(arguments.getFirst()))))
        : arguments;
  }

  /** {@code result} of a call, with the slopes that the method declares, if it declares any. */
  Sym mark(Class<?> owner, MethodModel method, List<Sym> arguments, Sym result) {
    if (!cx.differentiates() || !cx.out.reachable()) return result;
    if (owner == Math.class && method.methodName().equalsString("copySign"))
      return copiedSign(arguments, result);
    List<String> names = slopeNames(method);
    if (names == null) return result;
    MethodTypeDesc type = method.methodTypeSymbol();
    String name = owner.getSimpleName() + "." + method.methodName();
    if (!method.flags().has(AccessFlag.STATIC)
        || !isFloating(type.returnType())
        || !type.parameterList().stream().allMatch(ClassDesc::isPrimitive)
        || type.parameterList().stream().filter(OwnDerivatives::isFloating).count() != names.size())
      throw cx.error(
          "The @Derivative of " + name + " does not fit it",
          "Use a static method of primitives that gives a float or a double, and name one slope for each such parameter");
    Value marked = detach(cx.out, cx.scalar(result));
    Iterator<String> slopes = names.iterator();
    for (int i = 0; i < arguments.size() && cx.out.reachable(); i++) {
      if (!isFloating(type.parameterType(i))) continue;
      String slopeName = slopes.next();
      MethodModel slopeMethod = ClassInfo.of(owner).method(slopeName, type);
      if (slopeMethod == null
          || !slopeMethod.flags().has(AccessFlag.STATIC)
          || slopeNames(slopeMethod) != null)
        throw cx.error(
            name + " names the slope " + slopeName + ", which its class lacks",
            "Declare it static, with the same parameters and result, and without a @Derivative");
      Sym slope = cx.calls.direct(owner, slopeName, type, arguments);
      if (cx.out.reachable()) marked = withSlope(marked, arguments.get(i), cx.scalar(slope));
    }
    return Sym.of(marked);
  }

  /** The JDK does it on the bits. */
  private Sym copiedSign(List<Sym> arguments, Sym result) {
    Builder out = cx.out;
    Value copied = detach(out, cx.scalar(result));
    Value kept = out.toInt(out.apply(Op.EQ, copied, cx.scalar(arguments.getFirst())));
    Value sign = out.apply(Op.SUB, out.apply(Op.ADD, kept, kept), Constant.of(1));
    return Sym.of(withSlope(copied, arguments.getFirst(), out.convert(copied.type(), sign)));
  }

  private Value withSlope(Value value, Sym argument, Value slope) {
    return cx.out.apply(Op.SLOPE, value, cx.scalar(argument), slope);
  }

  /** {@code value}, with the derivative of {@code twin} in place of its own. */
  static Value following(Builder out, Value value, Value twin) {
    return out.apply(Op.SLOPE, detach(out, value), twin, out.convert(value.type(), Constant.of(1)));
  }

  static Value detach(Builder out, Value value) {
    return out.apply(Op.DETACH, value);
  }

  private static boolean isFloating(ClassDesc type) {
    return type.equals(ConstantDescs.CD_float) || type.equals(ConstantDescs.CD_double);
  }

  private static @Nullable List<String> slopeNames(MethodModel method) {
    return ClassInfo.annotation(method, ANNOTATION)
        .map(
            annotation ->
                ((AnnotationValue.OfArray) annotation.elements().getFirst().value()).values())
        .map(
            values ->
                values.stream()
                    .map(value -> ((AnnotationValue.OfString) value).stringValue())
                    .toList())
        .orElse(null);
  }
}
