"""cuSPARSE's side of a sparse matrix times itself, and PyAMG's side of multigrid on the CPU."""


def square(device, n=1 << 18, draws=12):
    """Each row draws its columns uniformly, and repeats are merged."""
    import torch

    rows = torch.arange(n, device=device).repeat_interleave(draws)
    index = torch.stack([rows, torch.randint(n, (n * draws,), device=device)])
    wide = torch.sparse_coo_tensor(index, torch.rand(n * draws, device=device), (n, n)).coalesce().to_sparse_csr()
    a = torch.sparse_csr_tensor(wide.crow_indices().int(), wide.col_indices().int(), wide.values(), wide.shape)
    return lambda: a @ a


def multigrid(*grid):
    import numpy
    import pyamg

    a = pyamg.gallery.poisson(grid, format="csr")
    b = a @ numpy.ones(a.shape[0])
    return lambda: pyamg.smoothed_aggregation_solver(a).solve(b, tol=1e-8, accel="cg")


def workloads(measure, device):
    return {"sparse-square": lambda: measure("sparse-square", "cuSPARSE via torch", lambda: square(device), 3)}


def cpu_workloads(measure):
    return {
        "cpu-multigrid-3d": lambda: measure("cpu-multigrid-3d", "PyAMG", lambda: multigrid(100, 100, 100), 1),
        "cpu-multigrid-2d": lambda: measure("cpu-multigrid-2d", "PyAMG", lambda: multigrid(1000, 1000), 1),
    }
