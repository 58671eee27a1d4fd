"""Reports of traces, of PyTorch profiles and of running jobs."""
import json
import os
import weakref
from pathlib import Path
from typing import Any, Optional, Protocol, Union

from ._command import Error, Invocation, Option, PathLike, Scratch, flags, options_as_flags, run, saving_flag
from ._fields import Device, Fields, Finding, Gap, Observation, Open
from ._page import framed


class Profile(Protocol):
    """A finished `torch.profiler.profile`."""

    def export_chrome_trace(self, path: str) -> object: ...


class Report(Fields):
    """Why a GPU was idle. It prints as the text report, and shows as the page in a notebook."""
    verdict: str
    trace: Optional[str]
    source: Optional[str]
    estimated: bool
    devices: list[Device]
    findings: list[Finding]
    observations: list[Observation]
    gaps: list[Gap]
    warnings: list[str]
    missing_evidence: list[Open]
    ranks: list[Open]
    standstill: Optional[Open]
    machine: Open

    def __init__(self, analysis: Invocation, saved: Optional[str] = None) -> None:
        self._analysis = analysis
        self._json = saved or analysis.run("--format=json")
        super().__init__(json.loads(self._json))

    @property
    def files(self) -> list[Path]:
        """The traces. Those that gapscope made itself are deleted with the report."""
        return self._analysis.files

    def text(self, all: bool = False, gap: Optional[int] = None) -> str:
        """`all` shows every finding in full. `gap` tells the story of one gap, thread by thread."""
        return (self._saved() if gap is None else self._analysis).run(*flags({"all": all, "gap": gap}))

    def html(self) -> str:
        """The page. It has a timeline for as long as the trace is there."""
        return self._fullest().run("--format=html")

    def save(self, path: PathLike) -> None:
        """The ending chooses the format: .json, .html, .csv, .pftrace or .txt. `record(FILE)` keeps a recording."""
        flag = saving_flag(path, (".json", ".html", ".htm", ".csv", ".pftrace", ".txt"))
        (self._saved() if Path(path).suffix == ".json" else self._fullest()).run(flag)

    def json(self) -> str:
        return self._json

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each listed gap: by default, those of 1 ms and more.

        `finding` is an index into `findings`, and `number` is for `text(gap=...)`.
        """
        import pandas

        frame = pandas.DataFrame(self.gaps, columns=list(Gap.__annotations__))
        frame.insert(4, "length_ns", frame.end_ns - frame.start_ns)
        return frame

    def _saved(self) -> Invocation:
        scratch = Scratch()
        (scratch.path / "report.json").write_text(self._json, encoding="utf-8")
        return Invocation(["analyze"], [scratch.path / "report.json"], [scratch])

    def _fullest(self) -> Invocation:
        return self._analysis if self._analysis.is_repeatable() else self._saved()

    def __repr__(self) -> str:
        return self.text().rstrip()

    def _repr_html_(self) -> str:
        return framed(self.html())


# PyTorch can export a profile only once.
_exports: "weakref.WeakKeyDictionary[Profile, Scratch]" = weakref.WeakKeyDictionary()


def _export(profile: Profile) -> Scratch:
    if profile not in _exports:
        scratch = Scratch()
        try:
            profile.export_chrome_trace(str(scratch.path / "profile.json"))
        except (AssertionError, AttributeError, RuntimeError) as error:
            raise Error(f"PyTorch would not export this profile ({error}). It must have finished; if it has been "
                        "exported already, pass that file.") from error
        _exports[profile] = scratch
    return _exports[profile]


def files_of(traces: tuple[Union[PathLike, Profile], ...]) -> tuple[list[PathLike], list[Scratch]]:
    """With the folders that must be kept for them."""
    files: list[PathLike] = []
    keep = []
    for trace in traces:
        if isinstance(trace, (str, os.PathLike)):
            files.append(trace)
        elif hasattr(trace, "export_chrome_trace"):
            keep.append(_export(trace))
            files.append(keep[-1].path / "profile.json")
        else:
            raise TypeError(f"expected a path or a torch.profiler.profile, not {type(trace).__name__}")
    return files, keep


def analyze(*traces: Union[PathLike, Profile], **options: Option) -> Report:
    """Diagnoses a trace, a saved report or a finished `torch.profiler.profile`. Several are the ranks of one job.

    The options are those of `gapscope analyze`, such as `from_="2s"`, `min_gap="100us"` and `skip_warm_up=True`.
    """
    return Report(Invocation(["analyze", *options_as_flags(options)], *files_of(traces)))


def inspect(*pids: int, seconds: float = 3, **options: Option) -> Report:
    """Looks at a running or stuck job for `seconds`. With no pid, it takes your GPU job on this machine."""
    scratch = Scratch()
    seen = scratch.path / "inspection.gapscope"
    saved = run("inspect", f"--for={seconds:f}s", f"--save={seen}", "--format=json", *options_as_flags(options),
                *map(str, pids))
    return Report(Invocation(["analyze"], [seen], [scratch]), saved)
