"""Two ranks replay a CUDA graph with an all-reduce in it, and one of them is late. They share one GPU."""

import json
import os
import tempfile
import time

import torch
import torch.distributed as dist
from loop import FIXED

RECORDS = [{"id": i, "text": str(i)} for i in range(20_000)]


def run(rank, store):
    os.environ.update(RANK=str(rank), WORLD_SIZE="2", NCCL_HOSTID=f"node{rank}", NCCL_SOCKET_IFNAME="lo")
    dist.init_process_group("nccl", init_method=f"file://{store}", rank=rank, world_size=2)
    matrix, total = torch.ones(8192, 8192, device="cuda", dtype=torch.bfloat16), torch.ones(8, device="cuda")

    def step():
        matrix @ matrix
        dist.all_reduce(total)
        total.fill_(1)

    step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        step()
    start = time.perf_counter()
    for _ in range(60):
        if rank == 0 and not FIXED:
            json.loads(json.dumps(RECORDS))  # the fault
        graph.replay()
        torch.cuda.synchronize()
    if rank == 0:
        print(f"steps_per_second {60 / (time.perf_counter() - start):.2f}", flush=True)
    del graph
    dist.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.spawn(run, args=(f"{tempfile.mkdtemp()}/store",), nprocs=2)
