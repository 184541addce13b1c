package dev.weft;

import dev.weft.testing.Packages;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void packagesFollowThePlan() {
    Packages.check(
        Device.class,
"""
process:
        trace:
        io: process trace
        text: io
        foreign:
        scope:
        compiler.ir:
        lang: compiler.ir
        compiler.inspect: compiler.ir
        compiler.bytecode: compiler.ir lang
        compiler.passes: compiler.ir
        compiler.tile: compiler.ir compiler.passes
        compiler.lanes: compiler.ir compiler.passes
        compiler: compiler.ir compiler.lanes compiler.inspect compiler.passes compiler.tile io process
        compiler.autodiff: compiler.ir compiler.passes lang
        compiler.frontend: compiler.autodiff compiler.bytecode compiler.ir lang
        compiler.cache: compiler.frontend compiler.bytecode compiler.ir compiler.passes lang io
        backend.spi: compiler.ir compiler.passes lang process
        backend.backlog: backend.spi process
        backend.source: compiler compiler.tile compiler.ir compiler.passes
        backend.gpu: compiler.tile backend.spi backend.source compiler.ir compiler.frontend compiler.passes lang foreign io process trace
        backend.cuda: backend.gpu backend.source compiler.ir foreign
        backend.hip: backend.gpu backend.source compiler.ir foreign lang
        backend: backend.gpu backend.cuda backend.hip compiler.ir foreign
        backend.host: backend.spi compiler.ir lang foreign process
        backend.asm: foreign
        backend.x86: backend.asm backend.spi backend.host compiler.ir compiler.lanes lang foreign io process
        backend.simd: compiler.ir compiler.lanes compiler.passes lang
        backend.cpu: compiler backend.spi backend.host backend.asm backend.x86 backend.simd compiler.lanes compiler.ir compiler.passes lang process trace
        backend.jvm: backend.spi backend.host backend.cpu compiler.ir compiler.passes lang
        backend.sim: compiler backend.spi backend.host compiler.ir compiler.passes lang process
        runtime: backend.spi backend.backlog compiler.cache compiler.ir compiler.frontend compiler.passes lang process scope trace io
        graph: runtime scope backend.spi backend.backlog compiler.ir process
        tape: compiler.tile runtime graph backend.spi compiler.ir compiler.passes compiler.autodiff lang
        store.v1: compiler.tile runtime graph backend.spi compiler.ir
        store: store.v1 runtime graph compiler.ir io
        api: runtime graph tape store scope lang trace process compiler.ir compiler.frontend backend backend.spi backend.source backend.gpu backend.host backend.cpu backend.jvm backend.sim
        math: api lang
        tuning: api compiler.passes
        parallel.lanes: api tuning
        parallel.scan: api tuning parallel.lanes
        parallel.sort: api tuning parallel.lanes
        parallel: api tuning parallel.lanes parallel.scan parallel.sort
        """);
  }
}
