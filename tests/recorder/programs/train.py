"""usage: train.py FOLDER PHASE...

Trains a small transformer on the GPU. Each phase is an NVTX range of its name. `healthy` has no fault; gc, input,
checkpoint and gil each plant one; `profiler` starts PyTorch's own. `turns` times some steps whenever the benchmark
writes a batch size, and whether to sync, to the pipe FOLDER/ask. `log` writes when each step ended.
"""
import gc
import itertools
import os
import sys
import threading
import time
from pathlib import Path

import torch

STEPS = 50
BATCH = 32
folder, phases = sys.argv[1], sys.argv[2:]
torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, dropout=0.0, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 2).cuda()
embedding = torch.randn(1000, 1024, device="cuda")
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)


class Tokens(torch.utils.data.Dataset):
    def __init__(self, seconds):
        self.seconds = seconds

    def __len__(self):
        return BATCH * STEPS

    def __getitem__(self, index):
        time.sleep(self.seconds)
        return torch.randint(1000, (1024,))


def train(batches, after_step=lambda number: None, sync=True):
    for number, tokens in enumerate(batches):
        torch.cuda.nvtx.range_push("step")
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(embedding[tokens.cuda(non_blocking=not sync)]).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if sync:
            loss.item()
        after_step(number)
        torch.cuda.nvtx.range_pop()


def ready(steps=STEPS):
    return itertools.repeat(torch.randint(1000, (BATCH, 1024)), steps)


def timed(batch, sync):
    tokens = torch.randint(1000, (batch, 1024))
    batches = [tokens if sync else tokens.pin_memory()] * 10
    train(batches[:2], sync=sync)
    torch.cuda.synchronize()
    start = time.perf_counter()
    train(batches, sync=sync)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / len(batches) * 1e6


def keep_to_one_cpu():
    """Waking another CPU for the backward pass takes a time that varies by more than a cheap tool costs."""
    for task in Path("/proc/self/task").iterdir():
        if int(task.name) == os.getpid() or (task / "comm").read_text().startswith("pt_autograd"):
            os.sched_setaffinity(int(task.name), [max(os.sched_getaffinity(0))])


def log_steps():
    """Until the file `stop` exists."""
    keep_to_one_cpu()
    ends, batches = [], [torch.randint(1000, (1, 1024))] * 50
    while not Path(folder, "stop").exists():
        train(batches, lambda _: ends.append(time.monotonic()))
        Path(folder, "started").touch()
    Path(folder, "ends").write_text(" ".join(map(str, ends)))


def take_turns():
    keep_to_one_cpu()
    while asked := Path(folder, "ask").read_text():
        batch, sync = map(int, asked.split())
        Path(folder, "answer").write_text(f"step_us {timed(batch, bool(sync)):.1f}")


def with_garbage():
    history = []
    train(ready(), lambda number: history.append([[] for _ in range(16000)]))


def with_checkpoints():
    state = {name: value.cpu() for name, value in model.state_dict().items()}
    train(ready(), lambda number: number % 25 == 12 and torch.save(state, f"{folder}/checkpoint.pt"))


def with_rival():
    done = []

    def compute():
        while not done:
            pass

    threading.Thread(target=compute).start()
    train(ready(2))
    done.append(True)


def with_profiler():
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        embedding.mul_(1)
    graph.replay()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        graph.replay()
        train(ready(5))
    graph.replay()
    print("kernels seen by PyTorch:", sum(event.device_type.name == "CUDA" for event in profile.events()))


PHASES = {
    "healthy": lambda: train(ready()),
    "turns": take_turns,
    "log": log_steps,
    "gc": with_garbage,
    "input": lambda: train(torch.utils.data.DataLoader(Tokens(0.0025), batch_size=BATCH, num_workers=2)),
    "checkpoint": with_checkpoints,
    "gil": with_rival,
    "profiler": with_profiler,
}

train([torch.randint(1000, (1, 1024))] * 5 if phases == ["turns"] else ready(20))  # many may share the GPU
for phase in phases:
    gc.collect()
    with torch.cuda.nvtx.range(phase):
        PHASES[phase]()
