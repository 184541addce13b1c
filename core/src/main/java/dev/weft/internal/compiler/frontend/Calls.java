package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.bytecode.Code;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.SpecialFunctions;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Memory;
import java.io.PrintStream;
import java.lang.classfile.MethodModel;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Inlines calls. */
final class Calls {
  private static final int MAX_DEPTH = 160;

  private final Evaluation cx;
  private final JdkCalls jdk;
  private final IntrinsicCalls intrinsics;
  private final OwnDerivatives derivatives;

  Calls(Evaluation cx) {
    this.cx = cx;
    jdk = new JdkCalls(cx);
    intrinsics = new IntrinsicCalls(cx);
    derivatives = new OwnDerivatives(cx);
  }

  /** Runs the constructor of a fresh cell, and gives the finished object. */
  Sym construct(Sym.Cell cell, MethodTypeDesc type, List<Sym> arguments) {
    if (Throwable.class.isAssignableFrom(cell.type)) {
      cx.heap = cx.heap.without(cell);
      return cx.messages.call(reflect(cell.type, ConstantDescs.INIT_NAME, type), arguments);
    }
    List<Sym> all = new ArrayList<>(arguments);
    all.addFirst(cell);
    direct(cell.type, ConstantDescs.INIT_NAME, type, all);
    return cx.references.freeze(cell);
  }

  /** A call whose target does not depend on the receiver. */
  Sym direct(Class<?> owner, String name, MethodTypeDesc type, List<Sym> arguments) {
    if (!cx.out.reachable()) return Sym.NULL;
    if (owner == Intrinsics.class || owner == Memory.class)
      return intrinsics.evaluate(name, arguments);
    if (owner.getName().equals("kotlin.jvm.internal.Intrinsics")) {
      // Its null checks build their exceptions from the stack, which a kernel does not have.
      if (name.matches("check.*NotNull.*")) return cx.references.nonNull(arguments.getFirst());
      if (name.equals("sanitizeStackTrace")) return arguments.getFirst();
    }
    cx.capture.uses(owner);
    Sym special =
        ClassInfo.of(owner).isJdk() || owner == SpecialFunctions.class
            ? jdk.evaluate(owner, name, type, arguments)
            : null;
    if (special != null) return special;
    Target target = Target.find(owner, name, type);
    if (target == null)
      throw cx.error(
          "The bytecode of " + owner.getName() + "." + name + " cannot be read",
          "Load the class with a class loader that also serves its .class file as a resource");
    if (target.owner().type != owner) return direct(target.owner().type, name, type, arguments);
    Code code = target.owner().code(target.method());
    if (code != null && code.folded) return fold(owner, name, type, arguments);
    if (target.method().flags().has(AccessFlag.STATIC) || name.equals(ConstantDescs.INIT_NAME))
      target.owner().initialize();
    if (code == null)
      throw cx.error(
          "A kernel cannot call the native method " + owner.getSimpleName() + "." + name,
          "Write it as a loop, or call it before the launch");
    return derivatives.mark(
        owner,
        target.method(),
        arguments,
        inline(code, derivatives.passed(owner, name, arguments)));
  }

  Sym virtual(Class<?> declared, String name, MethodTypeDesc type, List<Sym> arguments) {
    Sym receiver = cx.references.nonNull(arguments.getFirst());
    if (!cx.out.reachable()) return Sym.NULL;
    List<Sym> rest = arguments.subList(1, arguments.size());
    if (declared.isArray() && name.equals("clone")) return cx.arrays.copy(receiver);
    // Classes that are never inlined need not be parsed.
    if (Modifier.isFinal(declared.getModifiers()) || declared == PrintStream.class)
      return direct(declared, name, type, with(receiver, rest));
    MethodModel own = ClassInfo.of(declared).method(name, type);
    if (own != null && (own.flags().has(AccessFlag.PRIVATE) || own.flags().has(AccessFlag.FINAL)))
      return direct(declared, name, type, with(receiver, rest));
    return cx.forEachOption(receiver, option -> dispatch(declared, option, name, type, rest));
  }

  private Sym dispatch(
      Class<?> declared, Sym receiver, String name, MethodTypeDesc type, List<Sym> arguments) {
    Class<?> actual = Sym.classOf(receiver);
    cx.capture.uses(actual);
    Lambda made =
        receiver instanceof Sym.Instance instance
                && instance.shape().detail() instanceof Lambda lambda
            ? lambda
            : null;
    if (made == null && !actual.isHidden()) {
      Target selected =
          ClassInfo.of(actual).isJdk() ? null : Target.select(declared, actual, name, type);
      return direct(
          selected == null ? actual : selected.owner().type, name, type, with(receiver, arguments));
    }
    List<Class<?>> supertypes = new ArrayList<>(List.of(Object.class, actual));
    if (made != null) supertypes.addAll(made.markers());
    Target inherited =
        supertypes.stream()
            .map(supertype -> Target.find(supertype, name, type))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (inherited != null)
      return direct(inherited.owner().type, name, type, with(receiver, arguments));
    if (made != null) return made.call(cx, ((Sym.Instance) receiver).fields(), type, arguments);
    Sym.Host host = (Sym.Host) receiver;
    Lambda lambda = Lambda.ofHost(cx, host.object);
    return lambda.call(cx, lambda.captures(cx, host), type, arguments);
  }

  private static List<Sym> with(Sym receiver, List<Sym> arguments) {
    Sym[] all = new Sym[arguments.size() + 1];
    all[0] = receiver;
    for (int i = 1; i < all.length; i++) all[i] = arguments.get(i - 1);
    return Arrays.asList(all);
  }

  private Sym inline(Code code, List<Sym> arguments) {
    Frame caller = cx.frame;
    Frame frame = new Frame(code, caller, arguments);
    if (frame.depth > MAX_DEPTH)
      throw cx.error(
          "Calls nest more than "
              + MAX_DEPTH
              + " deep: this recursion has no bound that is known when the kernel is compiled",
          "Turn it into a loop, with a local array as its stack");
    if (code.refusal != null) {
      frame.moveTo(code.refusal.line(), cx.out);
      throw cx.error(code.refusal.problem(), code.refusal.remedy());
    }
    if (cx.kernelName == null && !frame.transparent) cx.kernelName = kernelName(code);
    cx.frame = frame;
    Sym result =
        MethodEvaluator.isStraight(code)
            ? MethodEvaluator.evaluateStraight(cx, frame)
            : new MethodEvaluator(cx, frame).evaluate();
    cx.frame = caller;
    if (caller != null) caller.resume(cx.out);
    return result;
  }

  private static String kernelName(Code code) {
    String type = code.owner.type.getName();
    // A lambda in run is lambda$run$0 to javac, and run$lambda$0 to Kotlin.
    String method =
        code.name.startsWith("lambda$")
            ? code.name.split("\\$", -1)[1]
            : code.name.split("\\$lambda\\$", -1)[0];
    return type.substring(type.lastIndexOf('.') + 1) + "." + method;
  }

  static boolean isConstant(Sym value) {
    return value instanceof Sym.Null
        || (value instanceof Sym.Host host && host.isConstant())
        || (value instanceof Sym.Scalar scalar && scalar.value() instanceof Constant);
  }

  /** Makes a call now, on the host, once for each constant that an argument can be. */
  Sym fold(Class<?> owner, String name, MethodTypeDesc type, List<Sym> arguments) {
    for (int i = 0; i < arguments.size(); i++) {
      if (!(arguments.get(i) instanceof Sym.Choice choice)) continue;
      List<Sym> decided = new ArrayList<>(arguments);
      int position = i;
      return cx.forEachOption(
          choice,
          option -> {
            decided.set(position, option);
            return fold(owner, name, type, decided);
          });
    }
    if (!arguments.stream().allMatch(Calls::isConstant)) {
      throw cx.error(
          "The arguments of "
              + owner.getSimpleName()
              + "."
              + name
              + " must be known when the kernel is compiled",
          "Pass constants, or call it before the launch");
    }
    try {
      return cx.capture.call((Method) reflect(owner, name, type), arguments);
    } catch (Capture.CallFailed e) {
      // The call may be on a path that no thread takes.
      if (ClassInfo.of(owner).isJdk() && e.getCause() instanceof RuntimeException thrown) {
        cx.messages.raise(cx.capture.literal(thrown));
        return Sym.NULL;
      }
      throw cx.error(
          owner.getSimpleName() + "." + name + " failed with " + e.getCause(),
          "Correct its arguments");
    }
  }

  static Executable reflect(Class<?> owner, String name, MethodTypeDesc type) {
    return reflect(
        owner,
        name,
        type.parameterList().stream().<Class<?>>map(ClassInfo.of(owner)::resolve).toList());
  }

  static Executable reflect(Class<?> owner, String name, List<Class<?>> parameters) {
    Class<?>[] types = parameters.toArray(Class<?>[]::new);
    try {
      return name.equals(ConstantDescs.INIT_NAME)
          ? owner.getDeclaredConstructor(types)
          : owner.getDeclaredMethod(name, types);
    } catch (NoSuchMethodException e) {
      if (owner.getSuperclass() == null) throw new IllegalArgumentException(e);
      return reflect(owner.getSuperclass(), name, parameters);
    }
  }
}
