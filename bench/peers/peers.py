#!/usr/bin/env python3
"""Times the peers of `./weft bench` on one NVIDIA GPU: the one that WEFT_DEVICE names, else the first.

usage: peers.py [workload ...]      (default: all)
Prints one tab-separated row per measurement: workload, peer, microseconds, note.
A peer that is missing or fails gets a row that says so. Other lines start with #.
"""
import functools
import os
import subprocess
import sys
import tempfile

GPU = int(os.environ.get("WEFT_DEVICE", "").partition(":")[2] or 0)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import attention_peers
import batched_peers
import cudss_peers
import cupy as cp
import decode_peers
import fem_peers
import graph_peers
import lu_peers
import multigrid_peers
import product_peers
import timing

try:
    import torch  # Before any CUDA library is loaded, since it brings its own.
except ImportError as error:
    print(f"# no PyTorch: {error!r:.200}")

cp.cuda.Device(GPU).use()

try:
    import warp as wp

    wp.config.quiet = True
    wp.init()
    wp.set_device(f"cuda:{GPU}")
except Exception as error:  # Warp is optional: it is not on every GPU host.
    print(f"# no Warp: {error!r:.200}")
    wp = None


def wait(result):
    for part in result if isinstance(result, tuple) else (result,):
        if hasattr(part, "block_until_ready"):  # JAX enqueues from a thread of its own.
            part.block_until_ready()
    cp.cuda.runtime.deviceSynchronize()


measure = functools.partial(timing.measure, wait=wait)


def rand(*shape):
    return torch.rand(*shape, device=f"cuda:{GPU}")


if wp:

    @wp.kernel
    def wp_bump(x: wp.array(dtype=float)):
        x[wp.tid()] += 1.0

    @wp.kernel
    def wp_nbody(p: wp.array(dtype=wp.vec3), out: wp.array(dtype=wp.vec3)):
        me = p[wp.tid()]
        force = wp.vec3()
        for j in range(p.shape[0]):
            d = p[j] - me
            r = 1.0 / wp.sqrt(wp.dot(d, d) + 1e-4)
            force += d * (r * r * r)
        out[wp.tid()] = force


def launch():
    def with_torch():
        x = rand(256)
        return lambda: x.add_(1)

    def with_jax():
        import jax

        x = jax.device_put(jax.numpy.zeros(256), jax.devices("gpu")[GPU])
        bump = jax.jit(lambda v: v + 1)
        return lambda: bump(x)

    c = cp.zeros(256, cp.float32)
    raw = cp.RawKernel('extern "C" __global__ void k(float* x){x[threadIdx.x]+=1;}', "k")
    measure("launch", "torch", with_torch, 2000)
    measure("launch", "cupy RawKernel", lambda: lambda: raw((1,), (256,), (c,)), 2000)
    measure("launch", "jax.jit", with_jax, 2000)
    if wp:
        w = wp.zeros(256)
        measure("launch", "warp", lambda: lambda: wp.launch(wp_bump, 256, [w]), 2000)


def saxpy():
    def with_torch():
        x, y = rand(1 << 28), rand(1 << 28)
        return lambda: y.add_(x, alpha=2)

    measure("saxpy", "torch", with_torch, note="3 GiB moved")


def nbody():
    n = 65536
    p = cp.random.rand(n, 3, dtype=cp.float32)
    out = cp.empty_like(p)
    raw = cp.RawKernel(
        """extern "C" __global__ void k(const float3* __restrict__ p, float3* out, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x; float3 me = p[i], f = {0, 0, 0};
          for (int j = 0; j < n; j++) {
            float x = p[j].x - me.x, y = p[j].y - me.y, z = p[j].z - me.z;
            float r = rsqrtf(x * x + y * y + z * z + 1e-4f), s = r * r * r;
            f.x += x * s; f.y += y * s; f.z += z * s; }
          out[i] = f; }""",
        "k",
    )
    measure("nbody", "CUDA C++", lambda: lambda: raw((n // 256,), (256,), (p, out, cp.int32(n))), 2, note="rsqrt")
    if wp:
        a, b = wp.array(p.get(), dtype=wp.vec3), wp.zeros(n, dtype=wp.vec3)
        measure("nbody", "warp", lambda: lambda: wp.launch(wp_nbody, n, [a, b]), 2, note="1/sqrt")


def on_all(workload, x, with_torch, with_cupy, with_jax, calls=10):
    """Times one function of the CuPy array `x` in each library, all on the same memory."""

    def torch_call():
        tensor = torch.from_dlpack(x)
        return lambda: with_torch(tensor)

    def jax_call():
        import jax

        array = jax.numpy.from_dlpack(x)
        jitted = jax.jit(lambda v: with_jax(jax, v))
        return lambda: jitted(array)

    measure(workload, "torch", torch_call, calls)
    if with_cupy:
        measure(workload, "cupy", lambda: lambda: with_cupy(x), calls)
    measure(workload, "jax.jit", jax_call, calls)


def floats(*shape):
    return cp.random.rand(*shape, dtype=cp.float32)


def total():
    on_all("sum", floats(1 << 28), lambda x: x.sum(), cp.sum, lambda jax, x: x.sum())


def scan():
    on_all("scan", floats(1 << 27), lambda x: x.cumsum(0), cp.cumsum, lambda jax, x: x.cumsum())


def sort():
    on_all("sort", floats(1 << 26), lambda x: x.sort(), cp.sort, lambda jax, x: jax.numpy.sort(x), 3)


def topk():
    on_all("topk", floats(4096, 16384), lambda x: x.topk(32), None, lambda jax, x: tuple(jax.lax.top_k(x, 32)), 3)


def black_scholes(m, erf):
    def price(s, k, t):
        root = 0.3 * m.sqrt(t)
        d1 = (m.log(s / k) + 0.065 * t) / root
        return s * 0.5 * (1 + erf(d1 * 0.70710678)) - k * m.exp(-0.02 * t) * 0.5 * (1 + erf((d1 - root) * 0.70710678))

    return price


def fused():
    inputs = [floats(1 << 26) + 0.5 for _ in range(3)]

    def with_torch(prepare):
        price, tensors = prepare(black_scholes(torch, torch.erf)), [torch.from_dlpack(x) for x in inputs]
        return lambda: price(*tensors)

    def with_jax():
        import jax

        price, arrays = jax.jit(black_scholes(jax.numpy, jax.lax.erf)), [jax.numpy.from_dlpack(x) for x in inputs]
        return lambda: price(*arrays)

    measure("fused", "torch", lambda: with_torch(lambda price: price))
    measure("fused", "torch.compile", lambda: with_torch(torch.compile))
    measure("fused", "jax.jit", with_jax)


def softmax(workload="softmax", shape=(16384, 4096)):
    on_all(workload, floats(*shape), lambda x: x.softmax(1), None, lambda jax, x: jax.nn.softmax(x, 1))


def layer_norm():
    def composed(x, gain, bias):
        centred = x - x.mean(1, keepdim=True)
        return centred * torch.rsqrt((centred * centred).mean(1, keepdim=True) + 1e-5) * gain + bias

    def built_in(x, gain, bias):
        return torch.nn.functional.layer_norm(x, gain.shape, gain, bias)

    def with_torch(function):
        return functools.partial(function, rand(32768, 1024), rand(1024), rand(1024))

    measure("layer-norm", "torch", lambda: with_torch(built_in), 20)
    measure("layer-norm", "torch.compile", lambda: with_torch(torch.compile(composed)), 20)


def normal():
    measure("normal", "torch", lambda: lambda: torch.randn(1 << 26, device=f"cuda:{GPU}"))
    measure("normal", "cupy", lambda: lambda: cp.random.standard_normal(1 << 26, cp.float32))


def small_matmul():
    on_all("small-matmul", floats(64, 64), lambda x: x @ x, lambda x: x @ x, lambda jax, x: x @ x, 1000)


def transpose():
    on_all("transpose", floats(8192, 8192), lambda x: x.t().contiguous(), lambda x: x.T.copy(), lambda jax, x: x.T)


def convolve():
    import cupyx.scipy.ndimage as ndimage

    x, w = floats(8192, 8192), floats(7, 7)

    def with_torch():
        image, weights = (torch.from_dlpack(v)[None, None] for v in (x, w))
        return lambda: torch.nn.functional.conv2d(image, weights, padding=3)

    measure("convolve", "cupy", lambda: lambda: ndimage.convolve(x, w, mode="constant"), 3)
    measure("convolve", "torch", with_torch, 3)


def median():
    import cupyx.scipy.ndimage as ndimage

    x = floats(8192, 8192)
    measure("median", "cupy", lambda: lambda: ndimage.median_filter(x, 5), 2)


def matmul_f64():
    def with_torch():
        x = torch.rand(4096, 4096, dtype=torch.float64, device=f"cuda:{GPU}")
        return lambda: x @ x

    measure("tile-gemm-f64", "torch", with_torch, 10)


def matmul(workload="matmul", side=8192, calls=3):
    def with_torch():
        x = rand(side, side).bfloat16()
        return lambda: x @ x

    def with_jax():
        import jax

        x, square = jax.numpy.from_dlpack(floats(side, side)).astype("bfloat16"), jax.jit(lambda v: v @ v)
        return lambda: square(x)

    measure(workload, "torch", with_torch, calls)
    measure(workload, "jax.jit", with_jax, calls)


def poisson(side, dims):
    import cupyx.scipy.sparse as sparse

    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side), format="csr")
    a = line
    for _ in range(dims - 1):
        a = sparse.kron(a, sparse.eye(side), "csr") + sparse.kron(sparse.eye(a.shape[0]), line, "csr")
    return a.tocsr()


def spmv():
    a = poisson(200, 3)
    x = cp.random.rand(a.shape[0])
    measure("spmv", "cuSPARSE via cupy", lambda: lambda: a @ x, note=f"nnz {a.nnz}")


def cg(workload, a, steps=200):
    import cupyx.scipy.sparse.linalg as linalg

    n = a.shape[0]
    b = cp.random.rand(n)

    def on_warp():
        import warp.optim.linear as wp_linear
        import warp.sparse as wp_sparse

        coo = a.tocoo()
        m = wp_sparse.bsr_zeros(n, n, wp.float64)
        wp_sparse.bsr_set_from_triplets(m, *(wp.array(v.get()) for v in (coo.row, coo.col, coo.data)))
        rhs, x = wp.array(b.get()), wp.zeros(n, dtype=wp.float64)

        def solve():
            x.zero_()
            wp_linear.cg(m, rhs, x, tol=1e-30, atol=1e-30, maxiter=steps, check_every=50)

        return solve

    measure(workload, "cupy", lambda: lambda: linalg.cg(a, b, rtol=1e-30, maxiter=steps), 1, "per iteration", steps)
    if wp:
        measure(workload, "warp graph", on_warp, 1, "per iteration, check_every=50", steps)


def semaphore():
    """libcu++ needs nvcc. The program times itself, and prints a row for each run."""
    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "semaphore")
        source = os.path.join(os.path.dirname(os.path.abspath(__file__)), "semaphore.cu")
        subprocess.run(["nvcc", "-O3", "-arch=native", "-o", program, source], check=True, stdout=sys.stderr)
        rows = subprocess.run([program], check=True, capture_output=True, text=True).stdout.splitlines()
    print(min(rows, key=lambda row: float(row.split("\t")[2])), flush=True)


WORKLOADS = {f.__name__: f for f in (launch, saxpy, nbody, scan, sort, topk, spmv, semaphore)} | {"sum": total}
WORKLOADS["cg-small"] = lambda: cg("cg-small", poisson(256, 2))
WORKLOADS["cg-large"] = lambda: cg("cg-large", poisson(200, 3))
WORKLOADS |= timing.together(lu_peers.WORKLOADS, cudss_peers.WORKLOADS)
WORKLOADS |= batched_peers.workloads(measure, rand)
WORKLOADS |= fem_peers.workloads(measure)
WORKLOADS |= product_peers.workloads(measure, f"cuda:{GPU}")
WORKLOADS |= multigrid_peers.workloads(measure, f"cuda:{GPU}")
WORKLOADS |= graph_peers.workloads(measure, f"cuda:{GPU}")
WORKLOADS |= attention_peers.workloads(measure, f"cuda:{GPU}")
WORKLOADS |= decode_peers.workloads(measure, f"cuda:{GPU}")
if wp:
    import mesh_peers

    WORKLOADS |= mesh_peers.workloads(measure)
WORKLOADS |= {f.__name__: f for f in (fused, softmax, transpose, matmul, convolve, median, normal)}
WORKLOADS |= {"layer-norm": layer_norm, "small-matmul": small_matmul}
WORKLOADS["softmax-vocabulary"] = lambda: softmax("softmax-vocabulary", (512, 128256))
WORKLOADS["tile-gemm"] = lambda: matmul("tile-gemm", 4096, 10)
WORKLOADS["tile-gemm-f64"] = matmul_f64


def free_memory():
    if "torch" in sys.modules:
        torch.cuda.empty_cache()
    cp.get_default_memory_pool().free_all_blocks()


if __name__ == "__main__":
    timing.run_all(WORKLOADS, sys.argv[1:], ("cupy", "torch", "jax", "warp"), free_memory)
