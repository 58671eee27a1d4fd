"""Times the merging of many ranks' reports: bench_merge.py RANKS COLLECTIVES (see docs/figures.md)."""
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from job import constructed_job, one_rank_collects
from made_up import GAPSCOPE

ranks, collectives = map(int, sys.argv[1:])
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    for rank, program in enumerate(constructed_job(2, one_rank_collects(1), collectives)):
        (folder / str(rank)).write_text(program.text())
    paths = subprocess.check_output([GAPSCOPE, "analyze", folder, "--each", folder / "two"], text=True).split()
    on_time, late = (json.loads(Path(path).read_text()) for path in paths)
    (folder / "all").mkdir()
    for rank in range(ranks):
        report = late if rank == ranks // 3 else on_time
        series, offset = report["collectives"][0], random.randrange(10**9)
        moved = {**series, "end_ns": [end + offset + (end * rank) % 5003 for end in series["end_ns"]]}
        (folder / f"all/{rank}.json").write_text(json.dumps(
            {**report, "rank": rank, "world_size": ranks, "collectives": [moved]}, separators=(",", ":")))
    size = sum(path.stat().st_size for path in (folder / "all").iterdir())
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    text = subprocess.check_output([GAPSCOPE, "analyze", folder / "all"], text=True)
    seconds, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert f"Rank {ranks // 3} holds up" in text, text
    print(f"{ranks} reports, {size / 1e6:.0f} MB: {seconds:.1f} s, {sum(after[:2]) - sum(before[:2]):.1f} s of CPU, "
          f"{after.ru_maxrss / 1024:.0f} MiB")
