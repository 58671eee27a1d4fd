"""What the jobs share: some GPU work of about 8 ms, and a timed loop. With --fixed, a job runs without its fault."""

import os
import sys
import time

FIXED = "--fixed" in sys.argv


def make_work(rounds=6):
    import torch

    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)

    def work():
        for _ in range(rounds):
            product = matrix @ matrix
        return product[0, 0]

    work().item()
    return work


def timed(seconds=float(os.environ.get("FIELD_SECONDS", "2.5"))):
    print("looping", flush=True)
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        yield count
        count += 1
    print(f"steps_per_second {count / elapsed:.2f}", flush=True)
