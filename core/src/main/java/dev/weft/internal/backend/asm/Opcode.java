package dev.weft.internal.backend.asm;

import static dev.weft.internal.backend.asm.Register.Bank.GENERAL;
import static dev.weft.internal.backend.asm.Register.Bank.MASK;
import static dev.weft.internal.backend.asm.Register.Bank.VECTOR;

import dev.weft.internal.backend.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/**
 * An instruction of x86-64, or a short fixed sequence of them. Its encoding is written as in
 * Intel's manual: the mandatory prefix, the map (0F, 38 or 3A) and the opcode.
 */
public final class Opcode {
  /** Where the operands go. R, V and M are the fields reg, vvvv and r/m. */
  enum Form {
    /** R = V op M. Without a first operand, R = op M. */
    RVM,
    /** M = op R, where R is the first operand. A mask for a store goes in V. */
    MR,
    /** V = M op immediate. */
    VM,
    /** first * second + third, in whichever of its forms overwrites the result. */
    FUSED,
    /** Like RVM, with a fourth register in the immediate. */
    BLEND,
    GATHER,
    SCATTER,

    /** The legacy encodings. This one is R = op M. */
    LOAD,
    STORE,
    /** R op= M, or op= immediate. */
    ARITHMETIC,
    MULTIPLY,
    /** M = op M, perhaps with an immediate. */
    IN_PLACE,
    /** Swaps the first operand with memory. */
    EXCHANGE,
    COMPARE_EXCHANGE,
    /** Works on rax and rdx, and gives the one that the immediate numbers. */
    DOUBLE_WIDTH,
    /** Bytes without operands. */
    PLAIN,

    MOVE,
    /** Begins the life of a register whose lanes are filled in later. */
    UNDEFINED,
    LABEL,
    JUMP,
    BRANCH,
    SET,
    /** The third operand if the condition holds, else the fourth. */
    CHOOSE,
    /** Returns to Java with a request, and goes on when called again. */
    SUSPEND,
    /** Goes on with the next frame of the ring. */
    SWITCH,
    END
  }

  /** The bit W is set in both vector encodings, or only in EVEX. */
  static final int W = 1;

  static final int EVEX_W = 2;

  /** W follows the size, and the encoding is always VEX. */
  static final int SIZED = 4;

  static final int VEX_ONLY = 8;
  static final int IMMEDIATE = 16;

  /** The operand in M cannot be memory. */
  static final int NO_MEMORY = 32;

  static final int COMMUTES = 64;
  static final int EFFECT = 128;

  public static final Opcode MOVE = pseudo(Form.MOVE, null, 0);
  static final Opcode UNDEFINED = pseudo(Form.UNDEFINED, null, 0);
  static final Opcode LABEL = pseudo(Form.LABEL, null, EFFECT);
  static final Opcode JUMP = pseudo(Form.JUMP, null, EFFECT);
  static final Opcode BRANCH = pseudo(Form.BRANCH, null, EFFECT);
  static final Opcode SET = pseudo(Form.SET, GENERAL, 0);
  static final Opcode CHOOSE_INTEGER = pseudo(Form.CHOOSE, GENERAL, 0);
  static final Opcode CHOOSE_FLOAT = pseudo(Form.CHOOSE, VECTOR, 0);
  public static final Opcode SUSPEND = pseudo(Form.SUSPEND, null, EFFECT);
  public static final Opcode SWITCH = pseudo(Form.SWITCH, null, EFFECT);
  public static final Opcode END = pseudo(Form.END, null, EFFECT);

  public static final Opcode ADD = general(Form.ARITHMETIC, 0x03, 0, COMMUTES);
  public static final Opcode OR = general(Form.ARITHMETIC, 0x0B, 1, COMMUTES);
  public static final Opcode AND = general(Form.ARITHMETIC, 0x23, 4, COMMUTES);
  public static final Opcode SUB = general(Form.ARITHMETIC, 0x2B, 5, 0);
  public static final Opcode XOR = general(Form.ARITHMETIC, 0x33, 6, COMMUTES);
  public static final Opcode CMP = general(Form.ARITHMETIC, 0x3B, 7, 0);
  public static final Opcode TEST = general(Form.ARITHMETIC, 0x85, 0, 0);
  public static final Opcode IMUL = general(Form.MULTIPLY, 0x0F_AF, 0, COMMUTES);
  public static final Opcode NEG = general(Form.IN_PLACE, 0xF7, 3, 0);
  public static final Opcode SHL = general(Form.IN_PLACE, 0xC1, 4, IMMEDIATE);
  public static final Opcode SHR = general(Form.IN_PLACE, 0xC1, 5, IMMEDIATE);
  public static final Opcode SAR = general(Form.IN_PLACE, 0xC1, 7, IMMEDIATE);
  public static final Opcode MUL_WIDE = general(Form.DOUBLE_WIDTH, 0xF7, 4, 0);
  public static final Opcode IMUL_WIDE = general(Form.DOUBLE_WIDTH, 0xF7, 5, 0);
  public static final Opcode DIV = general(Form.DOUBLE_WIDTH, 0xF7, 6, 0);
  public static final Opcode IDIV = general(Form.DOUBLE_WIDTH, 0xF7, 7, 0);
  public static final Opcode MOV = general(Form.LOAD, 0x8B, 0, 0);
  public static final Opcode LEA = general(Form.LOAD, 0x8D, 0, 0);
  public static final Opcode MOVSXD = general(Form.LOAD, 0x63, 0, 0);
  public static final Opcode MOVSX_BYTE = general(Form.LOAD, 0x0F_BE, 0, 0);
  public static final Opcode MOVSX_WORD = general(Form.LOAD, 0x0F_BF, 0, 0);
  public static final Opcode MOVZX_WORD = general(Form.LOAD, 0x0F_B7, 0, 0);
  public static final Opcode POPCNT = general(Form.LOAD, 0xF3_0F_B8, 0, 0);
  public static final Opcode LZCNT = general(Form.LOAD, 0xF3_0F_BD, 0, 0);
  public static final Opcode TZCNT = general(Form.LOAD, 0xF3_0F_BC, 0, 0);
  public static final Opcode STORE = new Opcode(Form.STORE, null, 0x89, 0, EFFECT);
  public static final Opcode STORE_BYTE = new Opcode(Form.STORE, null, 0x88, 0, EFFECT);
  public static final Opcode STORE_WORD = new Opcode(Form.STORE, null, 0x66_00_89, 0, EFFECT);
  public static final Opcode XCHG = general(Form.EXCHANGE, 0x87, 0, EFFECT);
  public static final Opcode LOCK_XADD = general(Form.EXCHANGE, 0xF0_0F_C1, 0, EFFECT);
  public static final Opcode LOCK_CMPXCHG = general(Form.COMPARE_EXCHANGE, 0xF0_0F_B1, 0, EFFECT);
  public static final Opcode MFENCE = new Opcode(Form.PLAIN, null, 0x0F_AE_F0, 0, EFFECT);
  public static final Opcode PAUSE = new Opcode(Form.PLAIN, null, 0xF3_90, 0, EFFECT);

  /** These shift the second operand by the first. */
  public static final Opcode SHLX = new Opcode(Form.RVM, GENERAL, 0x66_38_F7, 0, SIZED);

  public static final Opcode SHRX = new Opcode(Form.RVM, GENERAL, 0xF2_38_F7, 0, SIZED);
  public static final Opcode SARX = new Opcode(Form.RVM, GENERAL, 0xF3_38_F7, 0, SIZED);

  public static final Opcode KAND = mask(0x0F_41);
  public static final Opcode KANDN = mask(0x0F_42);
  public static final Opcode KNOT = mask(0x0F_44);
  public static final Opcode KOR = mask(0x0F_45);
  public static final Opcode KXOR = mask(0x0F_47);
  public static final Opcode KUNPCKBW = mask(0x66_0F_4B);
  public static final Opcode KMOV_FROM_GENERAL = mask(0x0F_92);
  public static final Opcode KMOV_TO_GENERAL = mask(0x0F_93).giving(GENERAL);
  public static final Opcode KSHIFTR = mask(0x66_3A_30).with(W | IMMEDIATE);
  static final Opcode KMOV = mask(0x0F_90);
  static final Opcode KMOV_STORE = store(0x0F_91).with(VEX_ONLY);

  public static final Opcode VMOVUPS = vector(0x0F_10);
  public static final Opcode VMOVUPD = vector(0x66_0F_10).with(EVEX_W);
  public static final Opcode VMOVSS = vector(0xF3_0F_10);
  public static final Opcode VMOVSD = vector(0xF2_0F_10).with(EVEX_W);
  public static final Opcode VMOVUPS_STORE = store(0x0F_11);
  public static final Opcode VMOVUPD_STORE = store(0x66_0F_11).with(EVEX_W);
  public static final Opcode VMOVSS_STORE = store(0xF3_0F_11);
  public static final Opcode VMOVSD_STORE = store(0xF2_0F_11).with(EVEX_W);
  public static final Opcode VMOVDQU16 = vector(0xF2_0F_6F).with(W);
  public static final Opcode VMOVDQU16_STORE = store(0xF2_0F_7F).with(W);
  public static final Opcode VMASKMOVPS = vector(0x66_38_2C);
  public static final Opcode VMASKMOVPS_STORE = store(0x66_38_2E);
  public static final Opcode VMOVD_FROM_GENERAL = vector(0x66_0F_6E);
  public static final Opcode VMOVD_TO_GENERAL = new Opcode(Form.MR, GENERAL, 0x66_0F_7E, 0, 0);
  public static final Opcode VMOVMSKPS = vector(0x0F_50).with(NO_MEMORY).giving(GENERAL);
  public static final Opcode VBROADCASTSS = vector(0x66_38_18);
  public static final Opcode VBROADCASTSD = vector(0x66_38_19).with(EVEX_W);
  public static final Opcode VPBROADCAST_GENERAL = vector(0x66_38_7C).with(NO_MEMORY);
  public static final Opcode VPGATHERD = new Opcode(Form.GATHER, VECTOR, 0x66_38_90, 0, 0);
  public static final Opcode VPGATHERQ = new Opcode(Form.GATHER, VECTOR, 0x66_38_91, 0, 0);
  public static final Opcode VPSCATTERD = new Opcode(Form.SCATTER, null, 0x66_38_A0, 0, EFFECT);
  public static final Opcode VPSCATTERQ = new Opcode(Form.SCATTER, null, 0x66_38_A1, 0, EFFECT);

  public static final Opcode VPERMD = vector(0x66_38_36);
  public static final Opcode VSHUFPS = vector(0x0F_C6).with(IMMEDIATE);
  public static final Opcode VEXTRACTI128 = narrowing(0x66_3A_39).with(IMMEDIATE);
  public static final Opcode VEXTRACTI64X4 = narrowing(0x66_3A_3B).with(W | IMMEDIATE);
  public static final Opcode VINSERTI128 = vector(0x66_3A_38).with(IMMEDIATE);
  public static final Opcode VINSERTI64X4 = vector(0x66_3A_3A).with(W | IMMEDIATE);
  public static final Opcode VBLENDMPS = vector(0x66_38_65);
  public static final Opcode VBLENDVPS = new Opcode(Form.BLEND, VECTOR, 0x66_3A_4A, 0, 0);

  public static final Opcode VPAND = vector(0x66_0F_DB).with(COMMUTES);
  public static final Opcode VPANDN = vector(0x66_0F_DF);
  public static final Opcode VPOR = vector(0x66_0F_EB).with(COMMUTES);
  public static final Opcode VPXOR = vector(0x66_0F_EF).with(COMMUTES);
  public static final Opcode VPADDD = vector(0x66_0F_FE).with(COMMUTES);
  public static final Opcode VPADDQ = vector(0x66_0F_D4).with(EVEX_W | COMMUTES);
  public static final Opcode VPSUBD = vector(0x66_0F_FA);
  public static final Opcode VPSUBQ = vector(0x66_0F_FB).with(EVEX_W);
  public static final Opcode VPMULLD = vector(0x66_38_40).with(COMMUTES);
  public static final Opcode VPMULDQ = vector(0x66_38_28).with(EVEX_W | COMMUTES);
  public static final Opcode VPMULUDQ = vector(0x66_0F_F4).with(EVEX_W | COMMUTES);
  public static final Opcode VPMINSD = vector(0x66_38_39).with(COMMUTES);
  public static final Opcode VPMAXSD = vector(0x66_38_3D).with(COMMUTES);
  public static final Opcode VPLZCNTD = vector(0x66_38_44);
  public static final Opcode VPSLLVD = vector(0x66_38_47);
  public static final Opcode VPSRLVD = vector(0x66_38_45);
  public static final Opcode VPSRAVD = vector(0x66_38_46);
  public static final Opcode VPSLLD = shift(0x66_0F_72, 6);
  public static final Opcode VPSRLD = shift(0x66_0F_72, 2);
  public static final Opcode VPSRAD = shift(0x66_0F_72, 4);
  public static final Opcode VPSLLQ = shift(0x66_0F_73, 6).with(EVEX_W);
  public static final Opcode VPSRLQ = shift(0x66_0F_73, 2).with(EVEX_W);
  public static final Opcode VPCMPEQD = vector(0x66_0F_76).with(COMMUTES);
  public static final Opcode VPCMPEQQ = vector(0x66_38_29).with(COMMUTES);
  public static final Opcode VPCMPGTD = vector(0x66_0F_66);
  public static final Opcode VPCMPGTQ = vector(0x66_38_37);
  public static final Opcode VPCMPD = vector(0x66_3A_1F).with(IMMEDIATE).giving(MASK);
  public static final Opcode VPCMPUD = vector(0x66_3A_1E).with(IMMEDIATE).giving(MASK);

  public static final Opcode VPMOVSXBD = vector(0x66_38_21);
  public static final Opcode VPMOVSXWD = vector(0x66_38_23);
  public static final Opcode VPMOVZXWD = vector(0x66_38_33);
  public static final Opcode VPMOVSXDQ = vector(0x66_38_25);
  public static final Opcode VPMOVDW = narrowing(0xF3_38_33);
  public static final Opcode VPMOVDB_STORE = store(0xF3_38_31);
  public static final Opcode VPACKUSDW = vector(0x66_38_2B);
  public static final Opcode VPACKUSWB = vector(0x66_0F_67);
  public static final Opcode VCVTDQ2PS = vector(0x0F_5B);
  public static final Opcode VCVTDQ2PD = vector(0xF3_0F_E6);
  public static final Opcode VCVTTPS2DQ = vector(0xF3_0F_5B);
  public static final Opcode VCVTTPD2DQ = vector(0x66_0F_E6).with(EVEX_W);
  public static final Opcode VCVTTPD2QQ = vector(0x66_0F_7A).with(W);
  public static final Opcode VCVTPH2PS = vector(0x66_38_13);
  public static final Opcode VCVTPS2PH = narrowing(0x66_3A_1D).with(IMMEDIATE);
  public static final Opcode VCVTSI2SS = vector(0xF3_0F_2A);
  public static final Opcode VCVTSI2SD = vector(0xF2_0F_2A);
  public static final Opcode VCVTTSS2SI = vector(0xF3_0F_2C).giving(GENERAL);
  public static final Opcode VCVTTSD2SI = vector(0xF2_0F_2C).giving(GENERAL);
  public static final Opcode VUCOMISS = vector(0x0F_2E);
  public static final Opcode VUCOMISD = vector(0x66_0F_2E).with(EVEX_W);

  /** These are for packed floats. {@link #forFloats} gives their other three forms. */
  public static final Opcode VADD = vector(0x0F_58).with(COMMUTES);

  public static final Opcode VMUL = vector(0x0F_59).with(COMMUTES);
  public static final Opcode VSUB = vector(0x0F_5C);
  public static final Opcode VMIN = vector(0x0F_5D);
  public static final Opcode VDIV = vector(0x0F_5E);
  public static final Opcode VMAX = vector(0x0F_5F);
  public static final Opcode VSQRT = vector(0x0F_51);
  public static final Opcode VCMP = vector(0x0F_C2).with(IMMEDIATE);

  /** To the other precision. */
  public static final Opcode VCVT = vector(0x0F_5A);

  public static final Opcode VROUND = vector(0x66_3A_08).with(IMMEDIATE);
  public static final Opcode VFMADD = new Opcode(Form.FUSED, VECTOR, 0x66_38_B8, 0, COMMUTES);

  final Form form;
  final @Nullable Bank result;
  final int encoding;

  /** What stands in the field reg, where that holds no register. */
  final int extension;

  final int flags;

  private Opcode(Form form, @Nullable Bank result, int encoding, int extension, int flags) {
    this.form = form;
    this.result = result;
    this.encoding = encoding;
    this.extension = extension;
    this.flags = flags;
  }

  /** The form with the bit W, which mostly means elements of 64 bits. */
  public Opcode wide(boolean wide) {
    return wide ? with(W) : this;
  }

  public Opcode forFloats(boolean wide, boolean scalar) {
    if (form == Form.FUSED) return encoded(encoding + (scalar ? 1 : 0)).wide(wide);
    Opcode sized = with(wide ? EVEX_W : 0);
    if (encoding == VROUND.encoding)
      return sized.encoded(encoding + (wide ? 1 : 0) + (scalar ? 2 : 0));
    int prefix = scalar ? (wide ? 0xF2 : 0xF3) : (wide ? 0x66 : 0);
    return sized.encoded(prefix << 16 | encoding);
  }

  public Opcode giving(Bank bank) {
    return new Opcode(form, bank, encoding, extension, flags);
  }

  /** The same, but kept even if its result is not used. */
  public Opcode pinned() {
    return with(EFFECT);
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  boolean sameAs(Opcode other) {
    return form == other.form
        && result == other.result
        && encoding == other.encoding
        && extension == other.extension
        && flags == other.flags;
  }

  Opcode encoded(int other) {
    return new Opcode(form, result, other, extension, flags);
  }

  private Opcode with(int more) {
    return new Opcode(form, result, encoding, extension, flags | more);
  }

  private static Opcode pseudo(Form form, @Nullable Bank result, int flags) {
    return new Opcode(form, result, 0, 0, flags);
  }

  private static Opcode general(Form form, int encoding, int extension, int flags) {
    return new Opcode(form, GENERAL, encoding, extension, flags);
  }

  private static Opcode mask(int encoding) {
    return new Opcode(Form.RVM, MASK, encoding, 0, VEX_ONLY | NO_MEMORY);
  }

  private static Opcode vector(int encoding) {
    return new Opcode(Form.RVM, VECTOR, encoding, 0, 0);
  }

  private static Opcode narrowing(int encoding) {
    return new Opcode(Form.MR, VECTOR, encoding, 0, 0);
  }

  private static Opcode store(int encoding) {
    return new Opcode(Form.MR, null, encoding, 0, EFFECT);
  }

  private static Opcode shift(int encoding, int extension) {
    return new Opcode(Form.VM, VECTOR, encoding, extension, IMMEDIATE | NO_MEMORY);
  }
}
