"""Runs the gapscope command, which does all of the analysis."""
import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Union

PROGRAM = Path(__file__).parent / "bin/gapscope"
LIBRARIES = Path(__file__).parent / "lib/gapscope"

PathLike = Union[str, "os.PathLike[str]"]
Option = Union[None, bool, float, PathLike, Sequence[Union[float, PathLike]]]


class Error(Exception):
    """What the command would have printed."""


def error_from(printed: bytes, status: int) -> Error:
    lines = printed.decode(errors="replace").strip().splitlines()
    message = "\n".join(line.removeprefix("gapscope: ") for line in lines)
    return Error(message or f"the gapscope command ended with status {status}")


def run(*arguments: PathLike) -> str:
    result = subprocess.run([PROGRAM, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode != 0:
        raise error_from(result.stderr, result.returncode)
    return result.stdout.decode(errors="replace")


def version() -> str:
    return run("--version").split()[-1]


def flags(options: Mapping[str, Option]) -> list[str]:
    """`min_gap="2ms"` is `--min-gap=2ms`, `from_` is `--from`, and a list repeats its option."""
    words = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, (list, tuple)):
            words += [f"{flag}={one}" for one in value]
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return words


def options_as_flags(options: Mapping[str, Option]) -> list[str]:
    """For a command whose output we read."""
    if taken := {"output", "format", "gap", "all"} & set(options):
        raise TypeError(f"'{taken.pop()}' is not an option here: use the result's text(), html() or save()")
    return flags(options)


def saving_flag(path: PathLike, endings: Sequence[str]) -> str:
    """The command writes text for any other ending."""
    if Path(path).suffix.lower() not in endings:
        raise Error(f"{os.fspath(path)}: the name must end in one of {', '.join(endings)}")
    return f"--output={os.fspath(path)}"


class Scratch:
    """A private folder that lasts as long as this object. A forked child leaves it alone."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="gapscope-"))
        weakref.finalize(self, self._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)


class Invocation:
    """A command that can be run again for another format, for as long as its files stay as they were."""

    def __init__(self, words: list[str], files: Iterable[PathLike], keep: Iterable[Scratch] = ()) -> None:
        names = [os.fspath(file) for file in files]
        if "" in names:
            raise Error("a file's name is empty")
        self.files = [Path(name).absolute() for name in names]
        self._words = words
        self._kept = list(keep)
        self._stamps = self._stamps_now()

    def _stamps_now(self) -> list[object]:
        found = [file.stat() if file.exists() else None for file in self.files]
        return [status and (status.st_ino, status.st_size, status.st_mtime_ns) for status in found]

    def is_repeatable(self) -> bool:
        return self._stamps_now() == self._stamps

    def run(self, *more: str) -> str:
        if not self.is_repeatable():
            raise Error(f"{', '.join(map(str, self.files))} has changed or gone since it was read")
        return run(*self._words, *more, "--", *self.files)
