package dev.weft.internal.trace;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Events for the flight recorder. Until something has started it, none of them is even loaded. */
public final class Flight {
  private Flight() {}

  public static boolean isOn() {
    return FlightRecorder.isInitialized();
  }

  /** What all events have. */
  @Category("Weft")
  public abstract static class OnDevice extends Event {
    @Label("Device")
    public String device = "";

    /** Times {@code work}, and commits the event even if that throws. */
    public final void around(String deviceName, Runnable work) {
      device = deviceName;
      begin();
      try {
        work.run();
      } finally {
        commit();
      }
    }
  }

  /** See its description. */
  @Name("dev.weft.Compile")
  @Label("Kernel Compilation")
  @Description("Reading a kernel's bytecode, or making or loading its code")
  public static final class Compile extends OnDevice {
    @Label("Kernel")
    public String kernel = "";

    @Label("Stage")
    public String stage = "";
  }

  /** See its description. */
  @Name("dev.weft.Launch")
  @Label("Kernel Launch")
  @Description("The host's part of a launch. A GPU runs the kernel later")
  @StackTrace(false)
  public static final class Launch extends OnDevice {
    @Label("Kernel")
    public String kernel = "";

    @Label("Indices or Blocks")
    public long count;
  }

  /** See its description. */
  @Name("dev.weft.Replay")
  @Label("Graph Replay")
  @Description("The host's part of a replay")
  @StackTrace(false)
  public static final class Replay extends OnDevice {}

  /** See its description. */
  @Name("dev.weft.Copy")
  @Label("Copy")
  @Description("The host's part of a copy")
  public static final class Copy extends OnDevice {
    @Label("Direction")
    public String direction = "";

    @Label("Size")
    @DataAmount
    public long bytes;
  }

  /** See its description. */
  @Name("dev.weft.Allocate")
  @Label("Allocation")
  @Description("Memory taken from a device's pool")
  public static final class Allocate extends OnDevice {
    @Label("Size")
    @DataAmount
    public long bytes;

    @Label("Pinned")
    public boolean pinned;
  }

  /** See its description. */
  @Name("dev.weft.Range")
  @Label("Profile Range")
  @Description("A part of a program that has been given a name")
  @Category("Weft")
  public static final class Range extends Event {
    @Label("Name")
    public String name = "";
  }
}
