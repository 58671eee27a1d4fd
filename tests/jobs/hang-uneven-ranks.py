"""Hangs: one rank runs out of batches and waits for more, while the other enters the next all-reduce."""

import os
import queue
import tempfile

import torch
import torch.distributed as dist
from loop import make_work


def run(rank, store):
    os.environ.update(RANK=str(rank), WORLD_SIZE="2", NCCL_HOSTID=f"node{rank}", NCCL_SOCKET_IFNAME="lo")
    dist.init_process_group("nccl", init_method=f"file://{store}", rank=rank, world_size=2)
    work, batches = make_work(1), queue.Queue()
    for batch in range(20 + rank):
        batches.put(batch)
    while True:
        if batches.get() == 20:  # the fault
            print("hanging", flush=True)
        total = work().float()
        dist.all_reduce(total)
        total.item()


if __name__ == "__main__":
    torch.multiprocessing.spawn(run, args=(f"{tempfile.mkdtemp()}/store",), nprocs=2)
