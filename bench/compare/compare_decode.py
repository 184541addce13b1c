#!/usr/bin/env python3
"""Compares examples/Decode.java with transformers, on small Llama models with random weights.

It needs no network. The reference runs on the CPU in f32, and WEFT_DEVICE picks Weft's device.
Exits with 1 if logits or tokens differ.
"""
import argparse
import json
import pathlib
import shlex
import subprocess
import sys
import tempfile

import numpy as np
import safetensors.torch
import torch
import transformers

PROMPT = [int(token) for token in np.random.default_rng(1).integers(0, 100, 37)]
TOKENS = 24
# Relative to the largest logit.
TOLERANCE = {torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 5e-2}
LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
          "original_max_position_embeddings": 32}

# A name, the type, the size of a shard, Decode's options, and what config.json has beyond BASE.
BASE = {"model_type": "llama", "vocab_size": 301, "hidden_size": 128, "intermediate_size": 352, "num_hidden_layers": 3,
        "num_attention_heads": 8, "max_position_embeddings": 256, "initializer_range": 0.15}
CASES = [
    ("plain", torch.float32, "1GB", [], {}),
    ("tied, grouped, sharded", torch.float32, "300KB", [], {"tie_word_embeddings": True, "num_key_value_heads": 2}),
    ("llama3 in rope_scaling", torch.float32, "1GB", [], {"rope_theta": 500.0, "rope_scaling": LLAMA3}),
    ("llama3 in rope_parameters", torch.float32, "1GB", [], {"rope_parameters": {**LLAMA3, "rope_theta": 500.0}}),
    ("linear rope, biases", torch.float32, "1GB", [],
     {"rope_scaling": {"type": "linear", "factor": 2.0}, "attention_bias": True, "mlp_bias": True}),
    ("bf16, wide heads", torch.bfloat16, "1GB", [], {"head_dim": 64, "num_key_value_heads": 4, "rms_norm_eps": 1e-5}),
    ("f16", torch.float16, "1GB", [], {"num_key_value_heads": 1}),
    ("8 bits", torch.float32, "1GB", ["--bits", "8"], {}),
    ("4 bits", torch.float32, "1GB", ["--bits", "4"], {}),
]


def reference(config):
    """A model for the text of a config.json. Before version 5, transformers knew only the old names."""
    config = json.loads(json.dumps(config))
    if "rope_parameters" in config and int(transformers.__version__.split(".")[0]) < 5:
        config["rope_scaling"] = config.pop("rope_parameters")
        config["rope_theta"] = config["rope_scaling"].pop("rope_theta")
    return transformers.LlamaForCausalLM(transformers.LlamaConfig.from_dict(config)).eval()


def saved_model(folder, dtype, shard, extra):
    torch.manual_seed(1)
    model = reference({**BASE, **extra})
    for weight in model.parameters():
        if weight.ndim == 1:
            weight += 0.2 * torch.randn_like(weight)
        weight.copy_(weight.to(dtype))
    state = {name: weight.detach().to(dtype) for name, weight in model.named_parameters()}
    model.save_pretrained(folder, state_dict=state, max_shard_size=shard)
    if any(name.startswith("rope") for name in extra):  # In this form, whichever one the library writes.
        (folder / "config.json").write_text(json.dumps({**BASE, **extra}))
    return model


def quantize(model, bits):
    limit = 2 ** (bits - 1) - 1
    for name, weight in model.named_parameters():
        if name.endswith("_proj.weight"):
            groups = weight.view(weight.shape[0], -1, weight.shape[1] if bits == 8 else 32)
            scales = (groups.abs().amax(-1, keepdim=True) / limit).bfloat16().float()
            groups.copy_((groups / scales).round().clamp(-limit, limit) * scales)


def decode(command, folder, options):
    logits = folder.parent / "logits.npy"
    words = [str(folder), "--prompt", ",".join(map(str, PROMPT)), "--tokens", str(TOKENS), "--logits", str(logits)]
    out = subprocess.run(shlex.split(command) + words + options, check=True, stdout=subprocess.PIPE, text=True).stdout
    return torch.from_numpy(np.load(logits)), [int(token) for token in out.split()[-1].split(",")]


def agrees(name, model, tolerance, logits, tokens):
    """Each token must be the reference's best after the same text, or as good within the tolerance."""
    expected = model(torch.tensor([PROMPT + tokens])).logits[0]
    size = expected.abs().max()
    error = ((logits - expected[:len(PROMPT)]).abs().max() / size).item()
    steps = expected[len(PROMPT) - 1:-1]
    behind = (steps.amax(1) - steps[range(TOKENS), tokens]) / size
    good = len(tokens) == TOKENS and error <= tolerance and behind.max() <= 2 * tolerance
    print(f"{'ok  ' if good else 'FAIL'} {name}: logits off by {error:.1e}, "
          f"{int((behind == 0).sum())} of {TOKENS} tokens are the best, {len(set(tokens))} differ", flush=True)
    return good


@torch.no_grad()
def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", nargs="?", default="./weft example decode", help="runs Decode")
    command = parser.parse_args().command
    transformers.utils.logging.disable_progress_bar()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, dtype, shard, options, extra) in enumerate(CASES):
            folder = pathlib.Path(scratch, str(number))
            model = saved_model(folder, dtype, shard, extra)
            if options:
                quantize(model, int(options[1]))
            results.append(agrees(name, model, TOLERANCE[dtype], *decode(command, folder, options)))

        folder = pathlib.Path(scratch, "weft")
        found = decode(command, folder, ["--random"])
        places = json.loads((folder / "model.safetensors.index.json").read_text())["weight_map"]
        shards = {file: safetensors.torch.load_file(folder / file) for file in set(places.values())}
        model = reference(json.loads((folder / "config.json").read_text()))
        model.load_state_dict({name: shards[file][name] for name, file in places.items()})
        results.append(agrees(f"{len(shards)} shards that Weft wrote", model, TOLERANCE[torch.bfloat16], *found))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
