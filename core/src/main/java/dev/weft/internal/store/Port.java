package dev.weft.internal.store;

import dev.weft.internal.graph.Step;
import java.util.List;

/**
 * A named array of a saved graph.
 *
 * @param type the name of its elements' type
 */
public record Port(String name, boolean input, String type, List<Long> shape, Step.Span memory) {}
