"""usage: blocks.py CASE [TIMES] Records blocks of a PyTorch job on a GPU, and prints what it saw as JSON."""
import json
import os
import statistics
import sys
import threading
import time
import warnings
from pathlib import Path

import gapscope

TIMES = int(sys.argv[2]) if len(sys.argv) > 2 else 3


def work(steps=30, pause=0):
    import torch

    matrix = torch.ones(1024, 1024, device="cuda")
    for _ in range(steps):
        gapscope.step()
        assert (matrix @ matrix).mean().item() == 1024
        time.sleep(pause)  # LINE: pause


def summary(run):
    report = run.report
    steps = report.devices[0].steps
    sleeps = [finding.culprit.location for finding in report.findings if finding.cause == "sleep" and finding.culprit]
    return {"estimated": report.estimated, "steps": steps and steps.count, "location": next(iter(sleeps), None)}


def recorded(job=lambda: work(pause=0.004)):
    with gapscope.record(cupti=os.environ.get("GAPSCOPE_TEST_CUPTI")) as run:
        job()
    return summary(run)


def launch_microseconds():
    import torch

    number = torch.zeros(1, device="cuda")
    times = []
    for _ in range(41):
        start = time.perf_counter()
        for _ in range(500):
            number.add_(1)
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / 500 * 1e6)
    return round(statistics.median(times), 2)


def holdings():
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return {"threads": int(status["Threads"]), "kB": int(status["RssAnon"].split()[0]),
            "descriptors": len(os.listdir("/proc/self/fd")), "launch_us": launch_microseconds()}


def again():
    work()
    seen = {"before": holdings(), "blocks": [recorded()], "after one": holdings()}
    start = time.monotonic()
    seen["blocks"] += [recorded() for _ in range(TIMES - 1)]
    return {**seen, "seconds each": round((time.monotonic() - start) / (TIMES - 1), 2), "after all": holdings()}


def cuda_starts_inside():
    return {"blocks": [recorded(), recorded()]}


def beside_threads():
    def launch():
        while not done.is_set():
            work(5)

    done = threading.Event()
    work()
    for _ in range(2):
        threading.Thread(target=launch).start()
    try:
        return {"blocks": [recorded() for _ in range(TIMES)]}
    finally:
        done.set()


def captured_graph():
    import torch

    count, graph = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        count += 1

    def replay():
        before = count.item()
        for _ in range(30):
            graph.replay()
        assert count.item() == before + 30

    return replay


def graph_inside():
    replay = captured_graph()
    blocks = [replay() or recorded(lambda: (replay(), work(pause=0.004))) for _ in range(TIMES)]
    return {"blocks": blocks, "after all": holdings()}


def graph_outside():
    replay = captured_graph()
    blocks = [replay() or recorded() for _ in range(TIMES)]
    return {"blocks": blocks + [replay() or recorded(lambda: (replay(), work(pause=0.004)))]}


def profiled():
    import torch

    with torch.profiler.profile(with_stack=True) as profile:
        work(pause=0.004)
    return gapscope.analyze(profile).devices[0].steps.count


def beside_torch_profiler():
    work()
    return {"blocks": [recorded()], "profiled": profiled(), "later": recorded(), "then": profiled()}


with warnings.catch_warnings(record=True) as caught:
    result = globals()[sys.argv[1]]()
ours = {str(one.message) for one in caught if "gapscope" in str(one.message)}
print(json.dumps({**result, "warnings": sorted(ours)}))
