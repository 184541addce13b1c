"""PyTorch's side of greedy decoding of one sequence, with Llama 3.2 1B's sizes and random bf16 weights."""

WIDTH, LAYERS, HEADS, SHARED_HEADS, HIDDEN, WORDS, PLACES = 2048, 16, 32, 8, 8192, 128256, 512
HEAD = WIDTH // HEADS


def decoder(device, compiled):
    """Gives the function that decodes one token, in the middle of the cache."""
    import torch
    import torch.nn.functional as F

    def weight(*shape):
        return (torch.randn(*shape, device=device) * 0.02).bfloat16()

    cache = (1, SHARED_HEADS, PLACES, HEAD)
    shapes = (WIDTH + 2 * SHARED_HEADS * HEAD, WIDTH), (WIDTH, WIDTH), (2 * HIDDEN, WIDTH), (WIDTH, HIDDEN), cache, cache
    layers = [[weight(*shape) for shape in shapes] for _ in range(LAYERS)]
    words, gain = weight(WORDS, WIDTH), torch.ones(WIDTH, device=device).bfloat16()
    places = torch.arange(PLACES, device=device)
    angles = torch.outer(places, 500000.0 ** (-torch.arange(0, HEAD, 2, device=device) / HEAD))
    token, place = torch.tensor([0], device=device), torch.tensor([PLACES // 2], device=device)

    def rotate(x, angle):
        a, b = x.float().chunk(2, -1)
        return torch.cat([a * angle.cos() - b * angle.sin(), a * angle.sin() + b * angle.cos()], -1).bfloat16()

    def layer(x, angle, seen, place, qkv, out, up, down, keys, values):
        q, k, v = F.linear(F.rms_norm(x, (WIDTH,), gain), qkv).view(1, -1, 1, HEAD).split([HEADS, SHARED_HEADS, SHARED_HEADS], 1)
        keys[:, :, place], values[:, :, place] = rotate(k, angle), v
        mixed = F.scaled_dot_product_attention(rotate(q, angle), keys, values, seen, enable_gqa=True)
        x = x + F.linear(mixed.reshape(1, WIDTH), out)
        gate, value = F.linear(F.rms_norm(x, (WIDTH,), gain), up).chunk(2, -1)
        return x + F.linear(F.silu(gate) * value, down)

    run = torch.compile(layer, options={"coordinate_descent_tuning": True}) if compiled else layer

    @torch.no_grad()
    def step():
        x, angle, seen = words[token], angles[place], (places <= place).view(1, 1, 1, -1)
        for weights in layers:
            x = run(x, angle, seen, place, *weights)
        token.copy_(F.linear(F.rms_norm(x, (WIDTH,), gain), words).argmax(-1))

    return step


def recorded(step):
    import torch

    for _ in range(3):
        step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return lambda weights=step: graph.replay()  # The graph does not hold the tensors that it reads.


def workloads(measure, device):
    def graphs():
        measure("decode", "torch graph", lambda: recorded(decoder(device, False)), 20)
        measure("decode", "torch.compile graph", lambda: recorded(decoder(device, True)), 20)

    return {"decode": graphs, "decode-eager": lambda: measure("decode-eager", "torch", lambda: decoder(device, False), 20)}
