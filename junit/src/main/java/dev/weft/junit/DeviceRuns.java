package dev.weft.junit;

import dev.weft.Device;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Chooses the devices of a {@link DeviceTest}. */
final class DeviceRuns implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return annotation(context).isPresent();
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    List<String> except = List.of(annotation(context).orElseThrow().except());
    for (String name : except) {
      if (!name.matches("(cuda|hip)(:\\d+)?|cpu|jvm|sim(:wave(32|64))?"))
        throw new ExtensionConfigurationException(
            "@DeviceTest cannot except \""
                + name
                + "\": give cuda, hip, cpu, jvm, sim or a device's name");
    }
    return chosen(context).stream()
        .map(device -> new DeviceRun(device, except.stream().anyMatch(name -> is(device, name))));
  }

  private static boolean is(Device device, String nameOrKind) {
    return device.name().equals(nameOrKind) || device.name().startsWith(nameOrKind + ":");
  }

  private static Optional<DeviceTest> annotation(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(context.getTestMethod(), DeviceTest.class);
  }

  private static List<Device> chosen(ExtensionContext context) {
    return context
        .getConfigurationParameter("weft.test_devices")
        .or(() -> Optional.ofNullable(System.getenv("WEFT_TEST_DEVICES")))
        .filter(names -> !names.isBlank())
        .map(names -> Stream.of(names.split(",")).map(String::strip).map(Device::of).toList())
        .orElseGet(Device::all);
  }
}
