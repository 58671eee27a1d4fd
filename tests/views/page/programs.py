"""The traces that the page's tests need beyond the recorded ones."""
import functools
import json

from common import PROJECT, SCRATCH, as_json, trace
from job import constructed_job, one_rank_collects
from made_up import MS, Program

RECORDINGS = PROJECT / "tests/data/recordings"
SLEEP = "<built-in function sleep>"


def written(name, text):
    file = SCRATCH / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    return file


@functools.cache
def training():
    """A warm-up; then a loop that sleeps on two lines, 3 to 1, collects garbage, and saves a checkpoint in bursts."""
    program = Program()
    for _ in range(3):
        program.launch(MS, "fill")
        program.sync()
        program.spend(400 * MS, "train.py(5): main", "train.py(50): set_up", SLEEP)
    for step in range(120):
        with program.within("train.py(5): main"):
            with program.within("Optimizer.step#SGD.step", "user_annotation"):
                program.launch(10 * MS)
            program.sync()
            program.spend(3 * MS, "train.py(20): load", SLEEP)
            program.spend(1 * MS, "train.py(30): report", SLEEP)
            for _ in range(4 if step % 30 == 20 else 0):
                program.spend((20 + step // 10) * MS, "train.py(40): save", "torch/serialization.py(900): save")
                program.launch(MS // 2, "gather")
                program.sync()
    return written("training.json", program.text())


@functools.cache
def job(size, late):
    for rank, program in enumerate(constructed_job(size, one_rank_collects(late))):
        file = written(f"job of {size}/worker{rank}.json", program.text())
    return file.parent


def edited(name, change):
    """The demo's saved report, after change(report)."""
    report = as_json("analyze", trace("file-flush"))
    change(report)
    return written(f"{name}.json", json.dumps(report))
