#!/usr/bin/env python3
"""Times the peers of `./weft bench --breadth`. Each line of standard input asks for a case of breadth_cases.py.

Worker processes first call their cases side by side, which compiles them. When all have done so, they take turns to time them.
A row has the request, the peer, and either microseconds and a sample of the result, or "failed" and why.

WEFT_PEERS          the peers and their numbers of workers, such as "torch:1,jax:4"
WEFT_PEER_SECONDS   after this long, no further case is compiled
"""
import contextlib
import importlib.metadata
import importlib.util
import json
import math
import multiprocessing
import os
import sys
import time
import types
import warnings

import breadth_cases
import timing

KIND, _, NUMBER = os.environ.get("WEFT_DEVICE", "cpu").partition(":")
ON_GPU = KIND == "cuda"
DEVICE = f"cuda:{NUMBER or 0}" if ON_GPU else "cpu"
PEERS = os.environ.get("WEFT_PEERS", "torch:2,cupy:4,jax:4,torch.compile:6" if ON_GPU else "torch:1,numpy:1")
SECONDS = float(os.environ.get("WEFT_PEER_SECONDS", 70 if ON_GPU else 600))
GRACE = 20  # For the case that is being compiled when the time is up.
LETTERS = {"torch": "t", "torch.compile": "c", "cupy": "n", "numpy": "n", "jax": "j"}
TYPES = dict(f16="float16", bf16="bfloat16", f32="float32", f64="float64", i32="int32", i64="int64", u8="uint8")


def unit(count, salt):
    """Operand.unit, in 64 bits that never overflow."""
    mask = 0xFFFFFFFF
    h = (torch.arange(count, device=DEVICE) + salt * 0x5BD1E99 & mask) * 0x61C88647 & mask
    h = (h ^ h >> 15) * 0x2C1B3C6D & mask
    h = (h ^ h >> 12) * 0x297A2D39 & mask
    return ((h ^ h >> 15) >> 8).double() * 2.0**-24


def sparse(shape, form, dtype, salt):
    if form == "GRAPH":
        size, entries = shape
        u = unit(entries, salt)
        places = torch.stack([u * u.sqrt() * size, unit(entries, salt + 8) * size]).long()
        values = (unit(entries, salt + 16) + 1).to(dtype)
    else:
        size = shape[0] * shape[1]
        i = torch.arange(size, device=DEVICE).view(shape)
        pairs = [(i, i), (i[1:], i[:-1]), (i[:-1], i[1:]), (i[:, 1:], i[:, :-1]), (i[:, :-1], i[:, 1:])]
        places = torch.cat([torch.stack(pair).flatten(1) for pair in pairs], 1)
        values = (places[0] == places[1]).to(dtype) * 5 - 1
    a = torch.sparse_coo_tensor(places, values, (size, size)).coalesce().to_sparse_csr()
    return torch.sparse_csr_tensor(a.crow_indices().int(), a.col_indices().int(), a.values(), a.shape)


def operand(recipe, salt):
    """The tensor in memory that Operand.java makes, and the function that gives the case's view of it."""
    name, shape, form, low, span, slope = recipe.split()
    shape, dtype = [int(extent) for extent in shape.split("x")], getattr(torch, TYPES[name])
    if form in ("GRAPH", "POISSON"):
        return sparse(shape, form, dtype, salt), lambda a: a
    shape = shape[::-1] if form == "TRANSPOSED" else [shape[0], 2 * shape[1]] if form == "STRIDED" else shape
    count = math.prod(shape)
    x = (float(low) + float(span) * unit(count, salt) + float(slope) * torch.arange(count, device=DEVICE).double()).view(shape)
    if form == "DEFINITE":
        x = x + x.mT + 2 * shape[-1] * torch.eye(shape[-1], device=DEVICE)
    x = (x.float() if dtype.is_floating_point else x).to(dtype)
    return x, {"STRIDED": lambda v: v[:, ::2], "TRANSPOSED": lambda v: v.T}.get(form, lambda v: v)


def line_of(request):
    """The name of its line in the table, and the member of a family."""
    name, _, member = request.split(";")[0].partition("#")[0].partition("/")
    return name, member


def applies(peer, request):
    if LETTERS[peer] == "n" and ";bf16 " in request:
        return False
    return LETTERS[peer] in breadth_cases.CASES.get(line_of(request)[0], {})


class Entry:
    """One peer's form of one case. It keeps the compiled function, and makes the inputs anew for each use."""

    def __init__(self, peer, library, request):
        _, axis, k, *self.recipes = request.split(";")
        name, member = line_of(request)
        self.peer, self.library, self.gradient = peer, library, name.endswith("-gradient")
        dense, matrices = iter("xyzw"), iter("ab")
        self.names = [next(matrices if " GRAPH " in r or " POISSON " in r else dense) for r in self.recipes]
        module = types.ModuleType(f"case_{len(sys.modules)}")
        sys.modules[module.__name__] = module  # torch.compile finds a function's globals through the name of its module.
        (scope := vars(module)).update(library, axis=int(axis), k=int(k), f=member)
        exec(breadth_cases.DEFINITIONS, scope)
        self.function = eval(f"lambda {', '.join(self.names)}: {breadth_cases.CASES[name][LETTERS[peer]]}", scope)
        self.compiled = torch.compile(self.function, dynamic=False) if peer == "torch.compile" else None

    def call(self):
        stored, views = zip(*(operand(recipe, salt) for salt, recipe in enumerate(self.recipes, 1)))
        wait(None)
        if self.peer == "jax":
            return self.jax_call(stored, views)
        if LETTERS[self.peer] == "n":
            stored = [self.array(x) for x in stored]
        inputs, function = [view(x) for view, x in zip(views, stored)], self.compiled or self.function
        if not self.gradient:
            return lambda: function(*inputs)
        x = inputs[self.names.index("x")].requires_grad_()
        return lambda: torch.autograd.grad(function(*inputs), x)

    def array(self, x):
        if x.layout == torch.strided:
            return self.library["xp"].from_dlpack(x)
        parts = tuple(self.array(part.detach()) for part in (x.values(), x.col_indices(), x.crow_indices()))
        return self.library["sparse"].csr_matrix(parts, shape=tuple(x.shape))

    def jax_call(self, stored, views):
        """JAX has no views, so they are a part of what it compiles."""
        jax = self.library["jax"]
        if not self.compiled:
            function = jax.grad(self.function) if self.gradient else self.function
            self.compiled = jax.jit(lambda *arrays: function(*(view(x) for view, x in zip(views, arrays))))
        inputs = [jax.numpy.from_dlpack(x) for x in stored]
        return lambda: self.compiled(*inputs)


def wait(result):
    for part in result if isinstance(result, tuple) else (result,):
        if hasattr(part, "block_until_ready"):  # JAX enqueues from a thread of its own.
            part.block_until_ready()
    if ON_GPU:
        torch.cuda.synchronize()


def sample(result):
    """As Sample.java reads it. Of several results, the first is checked."""
    result = result[0] if isinstance(result, tuple) else result
    if type(result).__module__.startswith("numpy"):
        result = torch.tensor(sys.modules["numpy"].array(result, order="C"))
    elif not isinstance(result, torch.Tensor):
        wait(copy := result.reshape(-1).copy())
        result = torch.from_dlpack(copy)
    flat = result.detach().reshape(-1)
    taken = flat[(unit(256 if len(flat) else 0, 0) * len(flat)).long()]
    taken = taken.real + taken.imag if taken.is_complex() else taken
    return " ".join(map(json.dumps, [len(flat), *taken.double().tolist()]))


def load(peer):
    """Imports a peer, and gives the names that its expressions use."""
    global torch
    warnings.simplefilter("ignore")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    import torch  # It makes all inputs. It comes first, since it brings its own CUDA libraries.

    torch.backends.cudnn.allow_tf32, torch.backends.cudnn.benchmark = False, True
    if ON_GPU:
        torch.cuda.set_device(DEVICE)
    if LETTERS[peer] in "tc":
        return dict(xp=torch, F=torch.nn.functional, special=torch.special, device=DEVICE)
    if peer == "jax":
        import jax
        import jax.scipy.ndimage

        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        return dict(xp=jax.numpy, jax=jax, F=jax.nn, special=jax.scipy.special)
    xp, scipy = importlib.import_module(peer), "cupyx.scipy" if peer == "cupy" else "scipy"
    if ON_GPU:
        xp.cuda.Device(int(NUMBER or 0)).use()
    names = dict(xp=xp, rng=xp.random.default_rng())
    for module in "special", "ndimage", "signal", "fft", "sparse", "sparse.linalg":
        with contextlib.suppress(ImportError):  # The cases that need it then fail.
            names[module.replace(".", "_")] = importlib.import_module(f"{scipy}.{module}")
    return names


def free_memory():
    if ON_GPU:
        torch.cuda.empty_cache()
    if "cupy" in sys.modules:
        sys.modules["cupy"].get_default_memory_pool().free_all_blocks()


def work(peer, requests, deadline, parent):
    """Sends its rows, and None at the end of each of its two stages."""
    library, ready = load(peer), {}

    def attempt(request, stage):
        try:
            stage(request)
        except Exception as error:
            parent.send((request, "failed", f"{error!r:.200}"))
        free_memory()

    def warm_up(request):
        if time.time() > deadline:
            raise TimeoutError("WEFT_PEER_SECONDS had passed")
        entry = Entry(peer, library, request)
        run = entry.call()  # It holds the inputs until the work is done.
        wait(result := run())
        ready[request] = entry, sample(result)

    def measure(request):
        entry, values = ready[request]
        wait((run := entry.call())())  # This fills the pool of memory.
        parent.send((request, f"{timing.quickly(run, wait, 0.004 if ON_GPU else 0.03):.2f}", values))

    for request in requests:
        attempt(request, warm_up)
    parent.send(None)
    parent.recv()
    for request in ready:
        attempt(request, measure)
    parent.send(None)
    parent.recv()  # Ending now would disturb the next worker's times.


class Worker:
    def __init__(self, peer, requests, deadline):
        context = multiprocessing.get_context("spawn")
        self.peer, self.open = peer, list(requests)
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=work, args=(peer, requests, deadline, theirs))
        self.process.start()
        theirs.close()

    def finish_stage(self, deadline):
        """Prints its rows, and gives whether it got to the end. If not, it is stopped."""
        try:
            while self.pipe.poll(max(0, deadline - time.time())):
                if not (row := self.pipe.recv()):
                    return True
                self.open.remove(row[0])
                print(row[0], self.peer, *row[1:], sep="\t", flush=True)
            why = "its worker ran out of time"
        except (EOFError, OSError):
            why = "its worker crashed"
        self.process.kill()
        self.process.join()
        for request in self.open:
            print(request, self.peer, "failed", why, sep="\t", flush=True)
        return False


def main():
    requests, start, workers = sys.stdin.read().splitlines(), time.time(), []
    for peer, _, count in (each.partition(":") for each in PEERS.split(",")):
        own, count = [request for request in requests if applies(peer, request)], int(count or 1)
        try:
            print(f"# {peer} {version(peer)}", flush=True)
            workers += [Worker(peer, own[i::count], start + SECONDS) for i in range(min(count, len(own)))]
        except ImportError as error:
            print(f"# no {peer}: {error}", flush=True)
    workers = [worker for worker in workers if worker.finish_stage(start + SECONDS + GRACE)]
    warm = time.time()
    for worker in workers:
        worker.pipe.send("go")
        worker.finish_stage(time.time() + SECONDS)
    for worker in workers:
        worker.process.kill()  # Its libraries take seconds to shut down.
    for worker in workers:
        worker.process.join()
    print(f"# on {os.environ.get('WEFT_MODEL', DEVICE)}, compiling took {warm - start:.0f} s and timing {time.time() - warm:.0f} s")


def version(peer):
    """Without importing it. CuPy's distributions have several names."""
    module = peer.partition(".")[0]
    for needed in "torch", module:
        if not importlib.util.find_spec(needed):
            raise ImportError(f"{needed} is not installed")
    return next((d.version for d in importlib.metadata.distributions() if (d.name or "").split("-cuda")[0] == module), "?")


if __name__ == "__main__":
    main()
