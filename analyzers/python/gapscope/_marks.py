"""Tells whatever records this process where its steps and phases are."""
import contextlib
import ctypes
import os
import sys
import threading
import time
from typing import Any, Optional, cast

from ._native import native


def _inherited_flag() -> Optional[ctypes.c_bool]:
    """Set while the tool that started this process is recording. None if no tool did."""
    if os.environ.get("GAPSCOPE_CHANNEL") and (address := native().recording_flag()):
        return ctypes.c_bool.from_address(address)
    return ctypes.c_bool(True) if os.environ.get("NVTX_INJECTION64_PATH") else None


_inherited = _inherited_flag()
_listening = _inherited  # a flag that is set during a block, and else the same
_modules = sys.modules


def set_block_open(is_open: bool) -> None:
    global _listening
    _listening = ctypes.c_bool(True) if is_open else _inherited


def _torch_profiler() -> Any:
    """Its module, while it is profiling."""
    module = _modules.get("torch.autograd.profiler")
    return module if module is not None and getattr(module, "_is_profiler_enabled", False) else None


def _is_being_compiled() -> bool:
    """torch.compile would give up on a function with a mark in it, so there the marks are left out."""
    compiler = _modules.get("torch.compiler")
    return compiler is not None and getattr(compiler, "is_dynamo_compiling", bool)()


def _step_name(samples: Any) -> str:
    """A bad argument does no harm while nothing records, so it must do none now."""
    try:
        return f"gapscope.step:{float(samples):.12g}"
    except (TypeError, ValueError, RuntimeError):
        return "gapscope.step"


def is_observed() -> bool:
    """Whether a tool records this process already, or may at any time."""
    return _listening is not None or _torch_profiler() is not None


class _Mark:
    """A named range, from now until `end`."""

    def __init__(self, name: str) -> None:
        profiler = _torch_profiler()
        self._for_torch = profiler.record_function(name).__enter__() if profiler else None
        self._begun = (name.encode(errors="replace")[:200], time.monotonic_ns(), threading.get_native_id())
        self._id = native().begin_mark(*self._begun) if _listening is not None else None

    def end(self) -> None:
        if self._id is not None:
            native().end_mark(*self._begun, self._id)
        if self._for_torch:
            self._for_torch.__exit__(None, None, None)


class Phase:
    """What `phase` returns. It ends with its `with` statement, at `end()`, or else at the next call of `phase`."""

    def __init__(self, mark: Optional[_Mark] = None) -> None:
        self._mark = mark

    def end(self) -> None:
        if self._mark is not None:
            self._mark.end()
            self._mark = None

    def __enter__(self) -> "Phase":
        global _unscoped
        if _unscoped is self:
            _unscoped = None
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._mark is not None:
            self.end()


_NO_PHASE = Phase()
_unscoped: Optional[Phase] = None


def step(samples: Optional[float] = None) -> Phase:
    """Marks the start of a step. Call it once in each iteration of the main loop.

    `samples` is the work in this step, in any unit. Runs are then compared for each unit, and not for each step.
    """
    if _is_being_compiled():
        return cast(Phase, contextlib.nullcontext())
    if _listening or _torch_profiler():
        _Mark(_step_name(samples)).end()
    return _NO_PHASE  # so that `with gapscope.step():` works too


def phase(name: Optional[str]) -> Phase:
    """Begins a phase that is not part of the steps, as in `with gapscope.phase("eval"):`.

    Without `with`, it lasts until the next call; `phase(None)` only ends it.
    """
    global _unscoped
    if _is_being_compiled():
        return cast(Phase, contextlib.nullcontext())
    if _unscoped is not None:
        _unscoped.end()
        _unscoped = None
    if name is None or (_listening is None and not _torch_profiler()):
        return _NO_PHASE
    _unscoped = Phase(_Mark(f"gapscope.phase:{name}"))
    return _unscoped
