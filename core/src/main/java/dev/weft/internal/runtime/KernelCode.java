package dev.weft.internal.runtime;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Message;
import java.util.List;

/** What a launch runs. */
public sealed interface KernelCode permits CompiledKernel, KernelCode.Foreign {
  String name();

  /** Its name for people. */
  default String title() {
    return name();
  }

  Form form();

  /** For each of a launch's uses, the word that takes its address. */
  int[] addressWords();

  /** The machine code for this pattern of overlap among the uses. It may still be pending. */
  Backend.Executable executable(List<Use> uses);

  /** What it can throw or print. */
  List<Message> messages();

  boolean canFault();

  /** A user's own source, compiled. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Foreign(String name, Form form, int[] addressWords, Backend.Executable compiled)
      implements KernelCode {
    @Override
    public Backend.Executable executable(List<Use> uses) {
      return compiled;
    }

    @Override
    public List<Message> messages() {
      return List.of();
    }

    @Override
    public boolean canFault() {
      return false;
    }
  }
}
