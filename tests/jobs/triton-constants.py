"""A length that changes is declared tl.constexpr, so Triton compiles a kernel for each."""

import os
import tempfile

import torch
import triton
import triton.language as tl
from loop import FIXED, make_work, timed

os.environ["TRITON_CACHE_DIR"] = tempfile.mkdtemp()


@triton.jit
def double(values, length: tl.constexpr):
    offsets = tl.arange(0, 1024)
    tl.store(values + offsets, tl.load(values + offsets, offsets < length) * 2, offsets < length)


work, values = make_work(), torch.ones(1024, device="cuda")
double[(1,)](values, 1)
for step in timed():
    work().item()
    double[(1,)](values, 1 if FIXED else 1 + step // 25)  # the fault
