"""Comparisons of runs."""
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Optional, Union

from ._command import Invocation, Option, PathLike, Scratch, options_as_flags, saving_flag
from ._fields import Fields, Open
from ._page import framed
from ._recording import Recording
from ._report import Profile, Report, files_of

Run = Union[PathLike, Profile, Report, Recording]


class Difference(Fields):
    """Between two runs, which `base` and `run` give by their place in `Comparison.runs`."""
    base: int
    run: int
    verdict: str
    summary: str
    change: float
    base_ns: float
    run_ns: float
    parts: list[Open]
    findings: list[Open]
    warnings: list[str]


class Workload(Fields):
    """One program, in all the runs that have it."""
    name: Optional[str]
    unit: str
    summary: str
    runs: list[Open]
    differences: list[Difference]


class Comparison(Fields):
    """What differs between runs. It prints as text, and shows as the page in a notebook."""
    runs: list[str]
    summary: str
    workloads: list[Workload]
    warnings: list[str]

    def __init__(self, comparing: Invocation) -> None:
        self._comparing = comparing
        super().__init__(json.loads(comparing.run("--format=json")))
        self._text = comparing.run()

    def text(self, all: bool = False) -> str:
        return self._comparing.run("--all") if all else self._text

    def html(self) -> str:
        return self._comparing.run("--format=html")

    def save(self, path: PathLike) -> None:
        """The ending chooses the format: .json, .html or .txt."""
        self._comparing.run(saving_flag(path, (".json", ".html", ".htm", ".txt")))

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> Optional[str]:
        return framed(self.html()) if self._comparing.is_repeatable() else None


def compare(*runs: Run, work: Optional[Sequence[float]] = None, **options: Option) -> Comparison:
    """Compares each run with the first. A run is what `analyze` takes, a report, or a recorded block.

    `work` gives the units of work in a step of each run. The other options are those of `gapscope compare`.
    """
    scratch = Scratch()
    reports = [run.report if isinstance(run, Recording) else run for run in runs]
    names = [Path(run.trace or "run").name.partition(".")[0] if isinstance(run, Report) else "" for run in reports]
    operands: list[Union[PathLike, Profile]] = []
    for number, (run, name) in enumerate(zip(reports, names), 1):
        if isinstance(run, Report):
            file = scratch.path / f"{name if names.count(name) == 1 else f'run{number}'}.json"
            run.save(file)
            run = file
        operands.append(run)
    files, keep = files_of(tuple(operands))
    words = options_as_flags({**options, "work": work and ",".join(map(str, work))})
    return Comparison(Invocation(["compare", *words], files, [scratch, *keep]))
