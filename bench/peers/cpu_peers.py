#!/usr/bin/env python3
"""Times the peers of the cpu- workloads, and prints rows as peers.py does. It needs gcc, NumPy, SciPy and PyAMG, and for
cpu-refactor and cpu-cholesky SuiteSparse, as lu_peers.py says.

usage: cpu_peers.py [workload ...]      (default: all)
"""
import functools
import os
import subprocess
import sys
import tempfile

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cholmod_peers
import lu_peers
import multigrid_peers
from timing import measure, run_all


@functools.cache
def c_rows():
    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "cpu")
        source = os.path.join(os.path.dirname(os.path.abspath(__file__)), "cpu.c")
        subprocess.run(["gcc", "-O3", "-march=native", "-fopenmp", "-o", program, source, "-lm"], check=True)
        return subprocess.run([program], check=True, capture_output=True, text=True).stdout.splitlines()


def in_c(workload):
    print(next(row for row in c_rows() if row.startswith(workload + "\t")), flush=True)


def random(*shape, dtype="float32"):
    import numpy

    return numpy.random.default_rng().random(shape, dtype)


def poisson():
    from scipy import sparse

    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (100, 100))
    return sparse.kronsum(sparse.kronsum(line, line), line, "csr")


def spmv():
    a, x = poisson(), random(100**3, dtype="float64")
    measure("cpu-spmv", "SciPy", lambda: lambda: a @ x)


def cg(steps=200):
    from scipy.sparse import linalg

    a, b = poisson(), random(100**3, dtype="float64")
    measure("cpu-cg-large", "SciPy", lambda: lambda: linalg.cg(a, b, rtol=1e-30, maxiter=steps), 1, per=steps)


def spmm():
    from scipy import sparse

    n, draws = 1 << 14, 1 << 20
    rows, columns = (random(draws, dtype="float64") ** 3 * n).astype(int), (random(draws) * n).astype(int)
    a, x = sparse.csr_matrix((random(draws), (rows, columns)), (n, n)), random(n, 64)
    measure("cpu-spmm-64", "SciPy", lambda: lambda: a @ x, 3)


def scan():
    x, sums = random(1 << 24), random(1 << 24)
    measure("cpu-scan", "NumPy", lambda: lambda: x.cumsum(out=sums), 3)


def total():
    measure("cpu-sum", "NumPy", lambda: random(1 << 24).sum)


def refactor():
    print("cpu-" + next(row for row in lu_peers.rows(gpu=False) if row.startswith("refactor\t")), flush=True)


WORKLOADS = {f"cpu-{name}": functools.partial(in_c, f"cpu-{name}") for name in ("saxpy", "nbody", "fused", "mandelbrot")}
WORKLOADS |= {"cpu-spmv": spmv, "cpu-cg-large": cg, "cpu-spmm-64": spmm, "cpu-scan": scan, "cpu-sum": total}
WORKLOADS |= multigrid_peers.cpu_workloads(measure)
WORKLOADS["cpu-refactor"] = refactor
WORKLOADS["cpu-cholesky"] = cholmod_peers.cholesky

if __name__ == "__main__":
    run_all(WORKLOADS, sys.argv[1:], ("numpy", "scipy"))
