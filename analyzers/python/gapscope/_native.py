"""The library in probes/inside. It is loaded only when something records."""
import ctypes
import functools
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_int, c_int64, c_uint32, c_uint64, c_void_p
from typing import Any, Optional

from ._command import LIBRARIES


class Native:
    def __init__(self) -> None:
        path = str(LIBRARIES / "libgapscope_inside.so")
        with_gil, without_gil = ctypes.PyDLL(path), ctypes.CDLL(path)

        def declare(library: ctypes.CDLL, name: str, result: Optional[type], *parameters: type) -> Any:
            function: Any = getattr(library, f"gapscope_{name}")
            function.restype, function.argtypes = result, parameters
            return function

        # The GIL keeps the program's other threads from launching while CUPTI comes and goes.
        self.open_block = declare(with_gil, "open_block", c_bool, c_char_p, c_char_p)
        self.finish_block = declare(without_gil, "finish_block", None, c_bool)
        self.close_block = declare(with_gil, "close_block", c_char_p)
        self.recording_flag = declare(with_gil, "recording_flag", c_void_p)
        self.begin_mark = declare(with_gil, "begin_mark", c_uint64, c_char_p, c_int64, c_uint32)
        self.end_mark = declare(with_gil, "end_mark", None, c_char_p, c_int64, c_uint32, c_uint64)


@functools.cache
def native() -> Native:
    return Native()


_pending: list[Callable[[], None]] = []


@ctypes.CFUNCTYPE(c_int, c_void_p)  # type: ignore[misc]
def _call_pending(_: object) -> int:
    _pending.pop(0)()
    return 0


def call_on_main_thread(function: Callable[[], None]) -> None:
    """Soon, between two of its bytecodes."""
    _pending.append(function)
    ctypes.pythonapi.Py_AddPendingCall(_call_pending, None)
