"""Large batches are uploaded from pageable memory."""

import torch
from loop import FIXED, make_work, timed

work = make_work()
batch = torch.ones(256, 3, 224, 224, pin_memory=FIXED)
for _ in timed():
    batch.to("cuda", non_blocking=FIXED)  # the fault
    work().item()
