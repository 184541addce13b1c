package dev.weft.optim.opf.internal.matpower;

import java.util.LinkedHashMap;
import java.util.Map;

/** The constants of MATPOWER's idx functions, in the order in which those return them. */
final class ColumnNames {
  static final Map<String, Map<String, Integer>> BY_FUNCTION =
      Map.of(
          "idx_bus",
          numbered(
              "PQ PV REF NONE 1 BUS_I BUS_TYPE PD QD GS BS BUS_AREA VM VA BASE_KV ZONE VMAX VMIN"
                  + " LAM_P LAM_Q MU_VMAX MU_VMIN"),
          "idx_brch",
          numbered(
              "F_BUS T_BUS BR_R BR_X BR_B RATE_A RATE_B RATE_C TAP SHIFT BR_STATUS"
                  + " 14 PF QF PT QT MU_SF MU_ST 12 ANGMIN ANGMAX 20 MU_ANGMIN MU_ANGMAX"),
          "idx_gen",
          numbered(
              "GEN_BUS PG QG QMAX QMIN VG MBASE GEN_STATUS PMAX PMIN"
                  + " 22 MU_PMAX MU_PMIN MU_QMAX MU_QMIN 11 PC1 PC2 QC1MIN QC1MAX QC2MIN QC2MAX"
                  + " RAMP_AGC RAMP_10 RAMP_30 RAMP_Q APF"),
          "idx_cost",
          numbered("PW_LINEAR POLYNOMIAL 1 MODEL STARTUP SHUTDOWN NCOST COST"));

  private static final Map<String, Integer> DC_LINES =
      numbered(
          "F_BUS T_BUS BR_STATUS PF PT QF QT VF VT PMIN PMAX QMINF QMAXF QMINT QMAXT LOSS0 LOSS1"
              + " MU_PMIN MU_PMAX MU_QMINF MU_QMAXF MU_QMINT MU_QMAXT");

  private ColumnNames() {}

  static Struct ofDcLines() {
    Struct struct = new Struct();
    define(DC_LINES, struct);
    return struct;
  }

  static void define(Map<String, Integer> constants, Struct in) {
    constants.forEach((name, number) -> in.put(name, new Matrix(number), 0));
  }

  /** Names count up from 1, or from the last number before them. */
  private static Map<String, Integer> numbered(String words) {
    Map<String, Integer> constants = new LinkedHashMap<>();
    int next = 1;
    for (String word : words.split(" ", -1)) {
      if (Character.isDigit(word.charAt(0))) next = Integer.parseInt(word);
      else constants.put(word, next++);
    }
    return constants;
  }
}
