package dev.weft.cli;

import com.google.gson.JsonObject;
import java.io.PrintWriter;

/** Where a command reports. With {@code --json}, standard output gets one object and no more. */
record Output(PrintWriter out, PrintWriter err, boolean json) {
  static final String JSON = "--json";

  void result(JsonObject object, String text) {
    out.println(json ? object.toString() : text);
  }

  /** Says something beside the result. */
  void warn(String message) {
    err.println("weft: " + message);
  }

  /** Says why there is no result. */
  void error(String message) {
    warn(message);
    errorObject(message);
  }

  /** Shows a bug, in Weft or in the user's program. */
  void crash(Throwable failure) {
    failure.printStackTrace(err);
    errorObject(failure.toString());
  }

  Progress progress() {
    return new Progress(err, Boolean.getBoolean("weft.terminal"));
  }

  private void errorObject(String message) {
    if (json) out.println(Json.object("status", "error", "error", message));
  }
}
