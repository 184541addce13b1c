package dev.weft.fuzz;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The grammar of expressions, a form to a line. Each has exactly the static type of its kind.
 *
 * <p>{@code $int} is any expression of that kind, {@code $numeric} and {@code $integral} are of any
 * such kind, and {@code $small} is one that Java promotes to {@code int}. {@code @int} can be
 * assigned. {@code #int} is a divisor. {@code [a|b]} is one of the words, where {@code OR} stands
 * for the bar. A name that ends in a backtick is made unique. In forms for several kinds, {@code
 * self} is the kind and {@code Self} its box.
 */
final class Forms {
  private static final String ANY =
      """
      ($boolean ? $self : $self)
      (@self = $self)
      """;
  private static final String NUMERIC =
      """
      ((self) $numeric)
      ((self) $numeric)
      (@self[++|--])
      ([++|--]@self)
      (@self [+|-|*]= $numeric)
      (@self [/|%]= $[float|double])
      ((self) pick($boolean, $self, $self))
      """;
  private static final String INTEGRAL =
      """
      (@self [&|OR|^|<<|>>|>>>]= $integral)
      (@self [/|%]= #[int|long])
      """;
  private static final String INT_OR_LONG =
      """
      ($self [+|-|*] $self)
      ($self [+|-|*] $self)
      ($small [+|-|*|&|OR|^] $self)
      ($self [&|OR|^] $self)
      ($self [<<|>>|>>>] $integral)
      ($self [/|%] #self)
      ([-|~|+]$self)
      Math.[min|max]($self, $self)
      Math.abs($self)
      Math.[floorDiv|floorMod|ceilDiv|ceilMod]($self, #self)
      Self.[divideUnsigned|remainderUnsigned]($self, #self)
      Self.[reverse|reverseBytes|highestOneBit|lowestOneBit]($self)
      Self.[rotateLeft|rotateRight]($self, $int)
      Self.[min|max|sum|compress|expand]($self, $self)
      """;
  private static final String REAL =
      """
      ($self [+|-|*|/] $self)
      ($self [+|-|*|/|%] $self)
      ($self * $self [+|-] $self)
      ($integral [+|-|*|/] $self)
      (-$self)
      Math.[min|max]($self, $self)
      Math.[abs|signum|ulp|nextUp|nextDown]($self)
      Math.fma($self, $self, $self)
      Math.copySign($self, unlessNaN($self))
      Math.clamp($self, [-2.5f|-0.0f], [0.0f|1e9f])
      Self.[min|max|sum]($self, $self)
      ((self) larger($self, $self))
      """;
  private static final String BOOLEAN =
      """
      ($int [<|<=|>|>=|==|!=] $int)
      ($integral [<|<=|>|>=|==|!=] $integral)
      ($numeric [<|<=|>|>=|==|!=] $numeric)
      ($float [<|<=|>|>=|==|!=] $float)
      (!($double [<|<=|>|>=|==|!=] $double))
      (($integral & [1|2|5]) == 0)
      ($boolean [&&|OROR] $boolean)
      ($boolean [&&|OROR] $boolean [&&|OROR] $boolean)
      ($boolean [&&|OROR] @int[++|--] > $int)
      ($boolean [&|OR|^|==|!=] $boolean)
      (!$boolean)
      (@boolean [&|OR|^]= $boolean)
      Float.[isNaN|isInfinite|isFinite]($float)
      Double.[isNaN|isInfinite|isFinite]($double)
      ($maybe [==|!=] null)
      ($mode [==|!=] $mode)
      ($shape instanceof [Dot|Circle|Rect|Tagged])
      ($shape instanceof Rect(int width`, long height`) && width` < height`)
      ($number instanceof [Integer|Long|Float|Double])
      $pair.equals($maybe)
      $shape.equals($shape)
      $number.equals($number)
      $narrow.flag()
      """;
  private static final String INT =
      """
      ($small [+|-|*|&|OR|^|<<|>>|>>>] $small)
      ([-|~]$small)
      Math.round($float)
      Math.clamp($long, [-100|0], [0|77|Integer.MAX_VALUE])
      Math.getExponent($[float|double])
      Integer.[bitCount|numberOfLeadingZeros|numberOfTrailingZeros|signum]($int)
      Long.[bitCount|numberOfLeadingZeros|numberOfTrailingZeros|signum|hashCode]($long)
      Integer.[compare|compareUnsigned]($int, $int)
      Long.[compare|compareUnsigned]($long, $long)
      Float.compare($float, $float)
      Double.compare($double, $double)
      Float.floatToIntBits($float)
      Byte.toUnsignedInt($byte)
      Short.toUnsignedInt($short)
      $pair.count()
      $[pair|narrow|number].hashCode()
      ($maybe instanceof Pair pair` ? pair`.count() : $int)
      $mode.[ordinal()|bias]
      $mode.apply($int, $int)
      ((int) $box)
      ($box + $box)
      $number.intValue()
      $function.applyAsInt($int)
      $function.applyAsInt($int)
      $function.[andThen|compose]($function).applyAsInt($int)
      $tally.next($int)
      """;
  private static final String LONG =
      """
      Math.round($double)
      Math.[multiplyHigh|unsignedMultiplyHigh]($long, $long)
      Math.multiplyFull($int, $int)
      Math.clamp($long, [-5000000000L|0L], [9L|Long.MAX_VALUE])
      Integer.toUnsignedLong($int)
      Double.doubleToLongBits($double)
      $nest.total()
      $number.longValue()
      $tally.add($long)
      (switch ($number) { case Integer n` when n` < 0 -> -1L; case Long n` -> n` + $int; default -> $long; })
      """;
  private static final String FLOAT =
      """
      ((float) Math.[sqrt|floor|ceil|rint]($float))
      Float.intBitsToFloat($int)
      Float.float16ToFloat($short)
      Float.float16ToFloat(Float.floatToFloat16($float))
      $pair.weight()
      $number.floatValue()
      """;
  private static final String DOUBLE =
      """
      Math.[sqrt|floor|ceil|rint]($double)
      Math.[sqrt|floor|ceil|rint]($double)
      ($float [+|-|*|/] $double)
      Double.longBitsToDouble($long)
      $nest.mean()
      $shape.size()
      $number.doubleValue()
      """;
  private static final String PAIR =
      """
      $pair.plus($pair)
      $nest.pair()
      Objects.requireNonNullElse($maybe, $pair)
      new Both<>($numeric, $pair).swapped().first()
      repeat($int & 3, $pair, p` -> p`.plus(new Pair(p`.count(), 0.1f)))
      """;

  /** Forms that throw for some operands, beside divisors and indices. */
  static final List<String> FAULTS =
      """
      throw new IllegalStateException("failed at " + i + " with " + $[int|long|boolean|mode])
      throw new IllegalArgumentException("rejected " + $[float|double|byte|pair])
      throw new UnsupportedOperationException()
      Math.[addExact|subtractExact|multiplyExact]($int, $int)
      Math.[addExact|subtractExact|multiplyExact]($long, $long)
      Math.toIntExact($long)
      Objects.checkIndex($int, 40)
      """
          .lines()
          .toList();

  private static final Map<Kind, List<String>> COMPOUND = new EnumMap<>(Kind.class);

  static {
    for (Kind kind : Kind.ALL) {
      List<String> forms = new ArrayList<>(lines(ANY + ownForms(kind), kind));
      if (Kind.NUMERIC.contains(kind)) forms.addAll(lines(NUMERIC, kind));
      if (Kind.INTEGRAL.contains(kind)) forms.addAll(lines(INTEGRAL, kind));
      if (!kind.isPrimitive()) {
        forms.addAll(simple(kind));
        forms.addAll(lines("Vocabulary.<" + kind.javaType + ">pick($boolean, $self, $self)", kind));
      }
      COMPOUND.put(kind, List.copyOf(forms));
    }
  }

  private Forms() {}

  static List<String> compound(Kind kind) {
    return COMPOUND.get(kind);
  }

  /**
   * Forms that need only simpler kinds, and so end a recursion. {@code $at} is an input's index.
   */
  static List<String> simple(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> List.of("(io.byteAt($at) > 9)");
      case CHAR -> List.of("((char) io.shortAt($at))");
      case BYTE, SHORT, INT, LONG, FLOAT, DOUBLE -> List.of("io." + kind.word() + "At($at)");
      case PAIR -> List.of("new Pair($int, $float)");
      case MAYBE -> List.of("((Pair) null)", "$pair", "($boolean ? null : $pair)");
      case NARROW -> List.of("new Narrow($boolean, $byte, $short, $char)");
      case NEST -> List.of("new Nest($pair, $narrow, $long, $double)");
      case SHAPE ->
          List.of(
              "((Shape) new Dot())",
              "((Shape) new Circle($double))",
              "((Shape) new Rect($int, $long))",
              "((Shape) new Tagged($mode, $maybe))");
      case MODE -> List.of("Mode.[ADD|SHIFT|MIX|REST]", "Mode.values()[$int & 3]");
      case BOX -> List.of("Integer.valueOf($int)");
      case NUMBER -> List.of("((Number) $[int|long|float|double|byte|short])");
      case FUNCTION ->
          List.of(
              "((IntUnaryOperator) [Integer::reverse|Integer::bitCount|Math::abs])", "adder($int)");
      case TALLY -> List.of("new Tally($int)");
    };
  }

  /** The primitives that show all of a value that is written {@code it}. */
  static List<String> observations(Kind kind) {
    return switch (kind) {
      case PAIR -> List.of("it.count()", "it.weight()");
      case MAYBE, NARROW -> List.of("Objects.hashCode(it)");
      case NEST -> List.of("it.hashCode()");
      case SHAPE ->
          List.of(
              "it instanceof Tagged tagged` ? tagged`.mode().ordinal() + 4 * Objects.hashCode(tagged`.pair()) : it.hashCode()");
      case MODE -> List.of("it.ordinal()");
      case BOX, NUMBER -> List.of("it.hashCode()");
      case FUNCTION -> List.of("it.applyAsInt(i - 9)");
      case TALLY -> List.of("it.count + it.total + it.tiny + it.last.hashCode()", "it.weight");
      default -> List.of("it");
    };
  }

  private static String ownForms(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> BOOLEAN;
      case BYTE -> "$narrow.tiny()\n$number.byteValue()";
      case SHORT -> "$narrow.small()\nShort.reverseBytes($short)";
      case CHAR -> "$narrow.letter()\nCharacter.reverseBytes($char)";
      case INT -> INT_OR_LONG + INT_OR_LONG + INT;
      case LONG -> INT_OR_LONG + LONG;
      case FLOAT -> REAL + FLOAT;
      case DOUBLE -> REAL + DOUBLE;
      case PAIR -> PAIR;
      case NARROW -> "$nest.narrow()";
      case NEST -> "$nest.with($pair)";
      case MODE -> "larger($mode, $mode)";
      case BOX -> "(@box[++|--])\nlarger($box, $box)\nrepeat($int & 3, $box, n` -> n` * 3 + 1)";
      case MAYBE, SHAPE, NUMBER, FUNCTION, TALLY -> "";
    };
  }

  private static List<String> lines(String forms, Kind kind) {
    String word = kind.word();
    String box = kind == Kind.INT ? "Integer" : kind.name().charAt(0) + word.substring(1);
    return forms.replace("self", word).replace("Self", box).lines().toList();
  }
}
