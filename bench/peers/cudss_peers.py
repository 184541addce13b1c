"""Times cuDSS 0.7 through cudss.cu. It needs nvcc, SciPy, and cuDSS under the prefix CUDSS (by default /usr).

A mode counts only if its relative residual is below 1e-10.
"""

import functools
import os
import pathlib
import subprocess
import sys
import tempfile

import lu_peers

PREFIX = os.environ.get("CUDSS", "/usr")

# The method, whether to match, and the steps of refinement.
DEFINITE = [("cholesky", 0, 0)]
INDEFINITE = [("lu", 1, 0), ("lu", 1, 2), ("ldlt", 1, 2)]


@functools.cache
def folder():
    """Holds the compiled program and its arrays, until Python exits."""
    made = tempfile.TemporaryDirectory()
    source = pathlib.Path(__file__).with_name("cudss.cu")
    paths = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Xlinker=-rpath={PREFIX}/lib"]
    command = ["nvcc", "-O2", "-std=c++17", "-o", f"{made.name}/cudss", source, *paths, "-lcudss", "-lcublas"]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return made


def given(matrix, method):
    """What cuDSS reads: the lower triangle if the matrix is symmetric, with every diagonal entry stored."""
    import numpy as np
    from scipy import sparse

    a = sparse.coo_matrix(matrix if method == "lu" else sparse.tril(matrix))
    diagonal = np.arange(a.shape[0])
    places = np.append(a.row, diagonal), np.append(a.col, diagonal)
    return sparse.csr_matrix((np.append(a.data, 0.0 * diagonal), places), a.shape)


def times(first, second, modes):
    """For each mode that solves: its name, the time to analyse and factor, and the time to refactor and solve."""
    import numpy as np

    place = pathlib.Path(folder().name)
    b = np.random.default_rng().random(first.shape[0]) - 0.5
    threads = {"CUDSS_THREADING_LIB": f"{PREFIX}/lib/libcudss_mtlayer_gomp.so.0"}
    found = []
    for method, matching, refinements in modes:
        one, other = given(first, method), given(second, method)
        arrays = {"starts": one.indptr.astype(np.int32), "columns": one.indices.astype(np.int32)}
        for name, array in (arrays | {"first": one.data, "second": other.data, "b": b}).items():
            array.tofile(place / name)
        command = [place / "cudss", place, method, str(matching), str(refinements)]
        answer = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | threads).stdout
        residual = np.linalg.norm(second @ np.fromfile(place / "x") - b) / np.linalg.norm(b)
        mode = f"{method}, matching {matching}, refinements {refinements}, residual {residual:.1e}"
        print("cuDSS", mode, answer.decode(), end="", file=sys.stderr)
        if residual < 1e-10:
            found.append((mode, *map(float, answer.split())))
    return found


@functools.cache
def kkt():
    return times(lu_peers.kkt("09"), lu_peers.kkt("10"), INDEFINITE)


@functools.cache
def poisson():
    from scipy import sparse

    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (64, 64))
    a = sparse.kronsum(sparse.kronsum(line, line), line, "csr")
    return times(a, a + 0.01 * sparse.eye(a.shape[0]), DEFINITE)


def report(workload, system, phase):
    for mode, *micros in system():
        print(f"{workload}\tcuDSS\t{micros[phase]:.0f}\t{mode}", flush=True)


WORKLOADS = {
    name: functools.partial(report, name, system, phase)
    for system, names in ((kkt, ("factor", "refactor")), (poisson, ("cholesky-analysis", "cholesky")))
    for phase, name in enumerate(names)
}
