"""PyTorch's side of the batches of small matrices."""


def workloads(measure, rand):
    def solve():
        import torch

        a, b = rand(4096, 16, 16), rand(4096, 16, 1)
        return lambda: torch.linalg.solve(a, b)

    def cholesky():
        import torch

        root = rand(4096, 32, 64)
        a = root @ root.mT
        return lambda: torch.linalg.cholesky(a)

    def svd():
        import torch

        a = rand(2048, 3, 3)
        return lambda: torch.linalg.svd(a, full_matrices=False)

    def row(name, make):
        return lambda: measure(name, "torch", make, 50)

    makers = {"solve-batch": solve, "cholesky-batch": cholesky, "svd-batch": svd}
    return {name: row(name, make) for name, make in makers.items()}
