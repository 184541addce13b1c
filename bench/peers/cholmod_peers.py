"""Times CHOLMOD through cholmod.c. It needs gcc, and SuiteSparse under the prefix SUITESPARSE (by default /usr)."""

import os
import subprocess
import sys
import tempfile


def cholesky():
    """Its BLAS and its own loops both start threads, which can hinder each other, so each way gets a row."""
    prefix = os.environ.get("SUITESPARSE", "/usr")
    source = os.path.join(os.path.dirname(os.path.abspath(__file__)), "cholmod.c")
    paths = [f"-I{prefix}/include/suitesparse", f"-L{prefix}/lib", f"-Wl,-rpath={prefix}/lib"]
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "cholmod")
        subprocess.run(["gcc", "-O2", "-o", program, source, *paths, "-lcholmod"], check=True, stdout=sys.stderr)
        for blas, loops in sorted({(1, 1), (cores, 1), (cores, cores)}):
            threads = {"OPENBLAS_NUM_THREADS": str(blas), "OMP_THREAD_LIMIT": str(loops)}
            micros = subprocess.run([program], check=True, stdout=subprocess.PIPE, env=os.environ | threads).stdout
            print(f"cpu-cholesky\tCHOLMOD\t{float(micros):.0f}\t{blas} threads of BLAS, {loops} of OpenMP", flush=True)
