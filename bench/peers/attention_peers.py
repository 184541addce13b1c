"""PyTorch's side of attention and of nearest neighbours."""


def attention(backend, device):
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    q, k, v = (4 * torch.rand(4, 16, 4096, 128, device=device).bfloat16() - 2 for _ in range(3))

    def run():
        with sdpa_kernel(getattr(SDPBackend, backend)):
            return torch.nn.functional.scaled_dot_product_attention(q, k, v)

    return run


def nearest(device):
    import torch

    queries, points = (torch.rand(n, 128, device=device) for n in (8192, 65552))
    return lambda: torch.cdist(queries, points).topk(10, largest=False)


def workloads(measure, device):
    def each_backend():
        for peer, backend in (("cuDNN via torch", "CUDNN_ATTENTION"), ("torch flash", "FLASH_ATTENTION")):
            measure("attention", peer, lambda: attention(backend, device))

    return {"attention": each_backend, "nearest": lambda: measure("nearest", "torch", lambda: nearest(device), 3)}
