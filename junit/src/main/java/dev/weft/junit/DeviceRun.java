package dev.weft.junit;

import dev.weft.Device;
import dev.weft.Scope;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;

/** One run of a {@link DeviceTest}, on one device. */
final class DeviceRun
    implements TestTemplateInvocationContext,
        ExecutionCondition,
        ParameterResolver,
        BeforeEachCallback,
        InvocationInterceptor,
        AfterEachCallback {
  private final Device device;
  private final boolean skipped;
  private @Nullable Scope fixtures;
  private @Nullable Thread fixtureThread;

  DeviceRun(Device device, boolean skipped) {
    this.device = device;
    this.skipped = skipped;
  }

  @Override
  public String getDisplayName(int index) {
    return device.name();
  }

  @Override
  public List<Extension> getAdditionalExtensions() {
    return List.of(this);
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return skipped
        ? ConditionEvaluationResult.disabled("The test excepts " + device.name())
        : ConditionEvaluationResult.enabled(device.name());
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Device.class;
  }

  @Override
  public Device resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return device;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    fixtures = Scope.open();
    fixtureThread = Thread.currentThread();
  }

  /** Faults and scopes belong to a thread, and a timeout can give the test one of its own. */
  @Override
  public void interceptTestTemplateMethod(
      Invocation<@Nullable Void> test,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    if (Thread.currentThread().equals(fixtureThread)) {
      test.proceed();
      return;
    }
    try (var _ = Scope.open();
        AutoCloseable _ = device::synchronize) {
      test.proceed();
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try (var _ = fixtures) {
      device.synchronize();
    }
  }
}
