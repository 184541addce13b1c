package dev.weft.bench;

import java.util.List;

/**
 * The outcome of a run of benchmarks.
 *
 * @param failures the workloads that gave a wrong result, and so have no row
 * @param notes the peers' versions, and why any did not run
 */
public record Report(List<Row> rows, List<String> failures, List<String> notes) {}
