package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.ClassInfo;
import dev.weft.internal.compiler.ir.Type;
import java.io.Serializable;
import java.lang.classfile.Attributes;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.LocalVariableInfo;
import java.lang.classfile.attribute.LocalVariableTableAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a lambda or a method reference calls. Its captured values come first in the arguments.
 *
 * @param markers what a lambda that the kernel made implements besides its functional interface
 */
record Lambda(ClassInfo context, DirectMethodHandleDesc target, List<Class<?>> markers) {

  /** Reads a lambda that the host made, which only works for a serializable one. */
  static Lambda ofHost(Evaluation cx, Object lambda) {
    Class<?> type = lambda.getClass();
    if (!(lambda instanceof Serializable)) {
      String declared =
          type.getInterfaces().length == 0 ? type.getName() : type.getInterfaces()[0].getName();
      throw cx.error(
          "The kernel calls a captured "
              + declared
              + ", whose code cannot be found since the interface is not Serializable",
          "Declare it as one of Weft's function types (Fn, Fn2, IndexFn, FloatFn, DoubleFn), or as any interface that extends Serializable");
    }
    try {
      SerializedLambda form =
          (SerializedLambda) cx.capture.open(type.getDeclaredMethod("writeReplace")).invoke(lambda);
      ClassDesc owner = ClassDesc.ofInternalName(form.getImplClass());
      ClassInfo context = ClassInfo.of(type);
      DirectMethodHandleDesc.Kind kind =
          DirectMethodHandleDesc.Kind.valueOf(
              form.getImplMethodKind(), context.resolve(owner).isInterface());
      return new Lambda(
          context,
          MethodHandleDesc.of(kind, owner, form.getImplMethodName(), form.getImplMethodSignature()),
          List.of());
    } catch (ReflectiveOperationException _) {
      throw cx.error(
          "The bytecode of the hidden class " + type.getName() + " cannot be read",
          "Use a lambda or an ordinary class");
    }
  }

  /** What tells a host lambda's code from others in any run, or nothing if that cannot be read. */
  static String identity(Object lambda) {
    try {
      Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
      if (!replace.trySetAccessible() || !(replace.invoke(lambda) instanceof SerializedLambda form))
        return "";
      return String.join(
          " ",
          Integer.toString(form.getImplMethodKind()),
          form.getImplClass(),
          form.getImplMethodName(),
          form.getImplMethodSignature(),
          form.getInstantiatedMethodType());
    } catch (ReflectiveOperationException _) {
      return "";
    }
  }

  /** The values that a host lambda captured, named after the variables where that is known. */
  List<Sym> captures(Evaluation cx, Sym.Host lambda) {
    List<Field> fields = ClassInfo.of(lambda.object.getClass()).fields;
    MethodModel body =
        ClassInfo.of(context.resolve(target.owner()))
            .method(target.methodName(), MethodTypeDesc.ofDescriptor(target.lookupDescriptor()));
    List<LocalVariableInfo> variables =
        Optional.ofNullable(body)
            .flatMap(MethodModel::code)
            .flatMap(code -> code.findAttribute(Attributes.localVariableTable()))
            .map(LocalVariableTableAttribute::localVariables)
            .orElse(List.of());
    List<Sym> values = new ArrayList<>();
    int slot = 0;
    for (Field field : fields) {
      String name = "arg" + values.size();
      for (LocalVariableInfo variable : variables) {
        if (variable.slot() == slot) name = variable.name().stringValue();
      }
      values.add(cx.capture.field(lambda, field, name));
      slot += TypeKind.from(field.getType()).slotSize();
    }
    return values;
  }

  /** Calls the target, boxing and widening as the JVM would. */
  Sym call(Evaluation cx, List<Sym> captured, MethodTypeDesc calledAs, List<Sym> arguments) {
    MethodTypeDesc wanted = target.invocationType();
    List<Sym> all = new ArrayList<>(captured);
    for (int i = 0; i < arguments.size(); i++)
      all.add(
          adapt(cx, arguments.get(i), calledAs.parameterType(i), wanted.parameterType(all.size())));
    if (!cx.out.reachable()) return Sym.NULL;
    Class<?> owner = context.resolve(target.owner());
    MethodTypeDesc declared = MethodTypeDesc.ofDescriptor(target.lookupDescriptor());
    Sym result =
        switch (target.kind()) {
          case CONSTRUCTOR -> cx.calls.construct(cx.references.allocate(owner), declared, all);
          case VIRTUAL, INTERFACE_VIRTUAL ->
              cx.calls.virtual(owner, target.methodName(), declared, all);
          default -> cx.calls.direct(owner, target.methodName(), declared, all);
        };
    return calledAs.returnType().equals(ConstantDescs.CD_void)
        ? Sym.NULL
        : adapt(cx, result, wanted.returnType(), calledAs.returnType());
  }

  private Sym adapt(Evaluation cx, Sym value, ClassDesc from, ClassDesc to) {
    if (!to.isPrimitive())
      return from.isPrimitive() ? References.box(context.resolve(from), value) : value;
    Sym primitive = from.isPrimitive() ? value : cx.references.unbox(value);
    return cx.out.reachable()
        ? Sym.of(cx.out.convert(Type.of(context.resolve(to)), cx.scalar(primitive)))
        : Sym.NULL;
  }
}
