"""Plain torch.save, every 40 steps."""

import tempfile

import torch
from loop import FIXED, make_work, timed

work, folder = make_work(), tempfile.TemporaryDirectory(dir="/var/tmp")
state = {str(i): torch.ones(4 << 20, device="cuda") for i in range(12)}
for step in timed():
    work().item()
    if step % 40 == 39 and not FIXED:
        torch.save(state, f"{folder.name}/state.pt")  # the fault
