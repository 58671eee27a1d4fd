"""The allocator's cache is emptied after every step, to keep the figure in nvidia-smi low."""

import torch
from loop import FIXED, make_work, timed

work = make_work()
for _ in timed():
    scratch = [torch.empty(200 << 20, device="cuda", dtype=torch.uint8) for _ in range(8)]
    work().item()
    del scratch
    if not FIXED:
        torch.cuda.empty_cache()  # the fault
