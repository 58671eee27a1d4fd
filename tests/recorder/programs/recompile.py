"""usage: recompile.py torch|jax

Runs a compiled function in a loop, and gives it a new shape halfway, which compiles it again.
"""
import sys

STEPS = 1200


def with_torch():
    import torch
    weights = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
    step = torch.compile(lambda x: (torch.tanh(x @ weights) * 2).float().sum(), dynamic=False)
    for rows in (16384, 16512):
        x = torch.ones(rows, 4096, device="cuda", dtype=torch.bfloat16)
        for _ in range(STEPS):
            result = step(x)
        result.item()


def with_jax():
    import jax
    weights = jax.numpy.ones((4096, 4096), "bfloat16")
    inputs = [jax.numpy.ones((rows, 4096), "bfloat16") for rows in (16384, 16512)]
    step = jax.jit(lambda x, w: jax.numpy.tanh(x @ w).sum())
    for x in inputs:
        for _ in range(STEPS):
            result = step(x, weights)
        result.block_until_ready()


{"torch": with_torch, "jax": with_jax}[sys.argv[1]]()
