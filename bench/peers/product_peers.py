"""PyTorch's side of the fused layer, the batch of tiny products and the convolutional layer."""


def workloads(measure, device):
    def centred(*shape):
        import torch

        return torch.rand(*shape, device=device) - 0.5

    def linear_gelu():
        import torch

        x, w, bias = (centred(*shape).bfloat16() for shape in ((16384, 1024), (1024, 4096), (4096,)))
        return lambda: torch.nn.functional.gelu(torch.addmm(bias, x, w))

    def tiny_batch():
        a, b = centred(1 << 20, 4, 4), centred(1 << 20, 4, 4)
        return lambda: a @ b

    def conv_layer():
        import torch

        torch.backends.cudnn.benchmark = True
        x, w = centred(64, 128, 56, 56).half(), centred(128, 128, 3, 3).half()
        return lambda: torch.nn.functional.conv2d(x, w, padding=1)

    return {
        "linear-gelu": lambda: measure("linear-gelu", "torch", linear_gelu),
        "matmul-tiny-batch": lambda: measure("matmul-tiny-batch", "torch", tiny_batch),
        "conv-layer": lambda: measure("conv-layer", "torch", conv_layer),
    }
