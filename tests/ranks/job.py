"""Constructs the traces of a distributed job, in which ranks are delayed on purpose."""
import random

from made_up import MS, US, Program

STALL = 30 * MS


def collect(program):
    program.spend(STALL, "train.py(9): step", "<built-in function collect>")


def constructed_job(size, fault, steps=40, groups=None):
    """fault(program, rank, step) runs before each step. `groups` lists the ranks of each collective in a step."""
    chance = random.Random(1)
    ranks = [Program() for _ in range(size)]
    for step in range(steps):
        for rank, program in enumerate(ranks):
            fault(program, rank, step)
        for number, group in enumerate(groups or [range(size)]):
            label = {"Process Group Name": str(number), "Process Group Ranks": str(list(group))} if groups else {}
            kernels = []
            for program in (ranks[rank] for rank in group):
                program.launch(10 * MS + chance.randrange(100 * US))
                kernels.append(program.launch(0, "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", **label))
            end = max(kernel["ts"] for kernel in kernels) + MS
            for rank, kernel in zip(group, kernels):
                ranks[rank].gpu_free = end + chance.randrange(5 * US)
                kernel["dur"] = ranks[rank].gpu_free - kernel["ts"]
                ranks[rank].sync()
    for rank, program in enumerate(ranks):
        program.header["distributedInfo"] = {"rank": rank, "world_size": size}
        # Each host has a clock of its own: hours off, and drifting.
        offset, drift = chance.randrange(10**13), chance.uniform(-50e-6, 50e-6)
        for event in program.events:
            start, end = (round(time * (1 + drift)) for time in (event["ts"], event["ts"] + event["dur"]))
            event["ts"], event["dur"] = start + offset, end - start
    return ranks


def one_rank_collects(late):
    return lambda program, rank, step: rank == late and step % 5 == 4 and collect(program)


def in_one_trace(job, spacing=1):
    """The ranks as the threads and devices of one process, which has one clock. It takes the job apart."""
    first = job[0]
    for rank, program in enumerate(job[1:], 1):
        shift = first.events[0]["ts"] - program.events[0]["ts"]
        for event in program.events:
            event["ts"] += shift
            event["tid"] += rank
            event["args"].update({key: event["args"][key] + rank * step for key, step in
                                  [("device", spacing), ("correlation", 10**6)] if key in event["args"]})
        first.events += program.events
    return first
