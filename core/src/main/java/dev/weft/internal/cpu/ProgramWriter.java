package dev.weft.internal.cpu;

import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Effects;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Node;
import dev.weft.internal.ir.Op;
import dev.weft.internal.passes.Cuts;
import dev.weft.internal.passes.Resumable;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Generates the class for a kernel, with one method for each state. */
final class ProgramWriter {
  /** HotSpot never compiles a longer method. */
  private static final int MAX_METHOD_BYTES = 8000;

  /** Sizes of pieces, in nodes, that are tried in turn until the methods are short enough. */
  private static final int[] PIECE_SIZES = {1200, 400, 120, 40};

  static final ClassDesc WORKER = describe(Worker.class);
  private static final ClassDesc PROGRAM = describe(Program.class);
  private static final MethodTypeDesc STATE = MethodTypeDesc.of(CD_int, WORKER, CD_long);

  /**
   * A loaded program.
   *
   * @param tables memory that lives as long as this does
   */
  record Written(Program program, Resumable resumable, long frameBytes, Arena tables) {}

  private final Resumable resumable;
  private final ClassDesc self;
  private final Arena tables = Arena.ofAuto();

  /** For a local buffer its offset in the frame, and for a table its address. */
  private final Map<Buffer, Long> places = new HashMap<>();

  private long frameBytes;

  private ProgramWriter(Kernel kernel) {
    resumable =
        Resumable.of(
            kernel,
            i -> i.op().kind() == Op.Kind.COLLECTIVE || i.op() == Op.YIELD || i.op() == Op.CUT);
    self =
        ClassDesc.of(
            Program.class.getPackageName(), "Kernel_" + kernel.name().replaceAll("\\W", "_"));
    places.put(resumable.frame(), 0L);
    frameBytes = resumable.frame().bytes();
    Effects effects = Effects.of(kernel.body());
    for (Buffer local : effects.in(Buffer.Space.LOCAL)) {
      places.put(local, frameBytes);
      frameBytes += local.bytes();
    }
    for (Buffer table : effects.in(Buffer.Space.TABLE))
      places.put(table, tables.allocateFrom(ValueLayout.JAVA_LONG, table.contents()).address());
  }

  static Written write(Kernel kernel) {
    for (int attempt = 0; ; attempt++) {
      ProgramWriter writer = new ProgramWriter(Cuts.insert(kernel, PIECE_SIZES[attempt]));
      byte[] bytes = writer.classFile();
      if (attempt == PIECE_SIZES.length - 1 || compilesInHotSpot(bytes))
        return new Written(load(bytes), writer.resumable, writer.frameBytes, writer.tables);
    }
  }

  static ClassDesc describe(Class<?> type) {
    return type.describeConstable().orElseThrow();
  }

  private static boolean compilesInHotSpot(byte[] classFile) {
    return ClassFile.of().parse(classFile).methods().stream()
        .allMatch(
            method ->
                method.findAttribute(Attributes.code()).orElseThrow().codeLength()
                    <= MAX_METHOD_BYTES);
  }

  private static Program load(byte[] classFile) {
    try {
      return (Program)
          MethodHandles.lookup()
              .defineHiddenClass(classFile, true)
              .lookupClass()
              .getDeclaredConstructor()
              .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private byte[] classFile() {
    List<Resumable.State> states = resumable.states();
    return ClassFile.of()
        .build(
            self,
            type -> {
              type.withSuperclass(PROGRAM).withFlags(ClassFile.ACC_FINAL);
              type.withMethodBody(
                  INIT_NAME,
                  MTD_void,
                  0,
                  code -> code.aload(0).invokespecial(PROGRAM, INIT_NAME, MTD_void).return_());
              type.withMethodBody(
                  "run",
                  STATE.insertParameterTypes(0, CD_int),
                  0,
                  code -> {
                    List<SwitchCase> cases =
                        IntStream.range(0, states.size())
                            .mapToObj(state -> SwitchCase.of(state, code.newLabel()))
                            .toList();
                    code.aload(2).lload(3).iload(1).tableswitch(cases.getFirst().target(), cases);
                    for (SwitchCase state : cases)
                      code.labelBinding(state.target())
                          .invokestatic(self, "state" + state.caseValue(), STATE)
                          .ireturn();
                  });
              for (int state = 0; state < states.size(); state++) {
                List<Node> body = states.get(state).body();
                type.withMethodBody(
                    "state" + state,
                    STATE,
                    ClassFile.ACC_STATIC,
                    code -> new StateMethod(code, body, resumable.dispatch(), places).write());
              }
            });
  }
}
