"""Records a block of this process. probes/supervisor/block.h describes the exchange with the recorder."""
import os
import socket
import subprocess
import sys
import threading
import warnings
from pathlib import Path
from typing import Optional

from ._cells import copy_cells
from ._command import LIBRARIES, PROGRAM, Error, Invocation, PathLike, Scratch, error_from, flags
from ._marks import set_block_open
from ._native import call_on_main_thread, native
from ._report import Report

_one_at_a_time = threading.Lock()


class Recording:
    """A block that is being recorded, or has been. Use it in a `with` statement, or call `start` and `stop`."""

    def __init__(self, output: Optional[PathLike], source: bool, cupti: Optional[PathLike]) -> None:
        self._scratch = Scratch()
        self._flags = flags({"output": output or self._scratch.path, "no_source": not source, "cupti": cupti})
        self._recorder: Optional[subprocess.Popen[bytes]] = None
        self._is_open = False
        self._analysis: Optional[Invocation] = None
        self._report: Optional[Report] = None

    @property
    def path(self) -> Path:
        """The recording. Unless `output` was given, it is deleted with this object and its report."""
        return self._finished().files[0]

    def __fspath__(self) -> str:
        return str(self.path)

    def _finished(self) -> Invocation:
        if self._analysis is None:
            raise Error("there is no recording until the block has ended")
        return self._analysis

    @property
    def report(self) -> Report:
        if self._report is None:
            self._report = Report(self._finished())
        return self._report

    def start(self) -> "Recording":
        # An earlier block may be about to end, in a call that this thread makes between two tries.
        if not any(_one_at_a_time.acquire(timeout=0.05) for _ in range(40)):
            raise Error("a block of this process is being recorded already")
        try:
            has_started = self._start()
        except BaseException:
            if self._recorder is None:
                _one_at_a_time.release()
            self.stop(interrupted=True)
            raise
        if not has_started:
            self.stop(interrupted=True)  # this raises the recorder's own error, if it has one
            raise Error("the recorder could not start")
        set_block_open(True)
        return self

    def _start(self) -> bool:
        self._analysis = self._report = None
        self._pid, self._thread, self._folder = os.getpid(), threading.get_ident(), Path.cwd()
        command = [str(PROGRAM), "record-block", "-q", f"--copies={copy_cells(self._scratch.path)}", *self._flags]
        self._link, its_end = socket.socketpair()
        self._link.settimeout(None)
        with its_end:  # in a session of its own, so that Ctrl-C does not end it
            self._recorder = subprocess.Popen(command, stdin=its_end.fileno(), stdout=subprocess.PIPE,
                                              stderr=subprocess.PIPE, start_new_session=True)
        with self._link.makefile("rb") as lines:
            channel = lines.readline().strip()
        self._is_open = native().open_block(channel, bytes(LIBRARIES / "libgapscope_cupti.so"))
        return bool(self._is_open and self._link.send(b"\0", socket.MSG_NOSIGNAL) and self._link.recv(1))

    def stop(self, interrupted: bool = False) -> None:
        """Waits for the GPU work that the block has queued, unless it was `interrupted` and so may be hung."""
        if self._recorder is None or os.getpid() != self._pid:  # a forked child leaves it to its parent
            return
        recorder, self._recorder = self._recorder, None
        try:
            set_block_open(False)
            if self._is_open:
                native().finish_block(interrupted)
        finally:
            with self._link:
                self._link.shutdown(socket.SHUT_WR)  # closing is not enough, since forked children hold it too
                # CUPTI must not be detached beside a thread that is launching, as the main one may be.
                if threading.get_ident() in (self._thread, threading.main_thread().ident):
                    self._close()
                else:
                    call_on_main_thread(self._close)
                path, printed = recorder.communicate()
        if recorder.returncode != 0:
            raise error_from(printed, recorder.returncode)
        self._analysis = Invocation(["analyze"], [self._folder / os.fsdecode(path)], [self._scratch])

    def _close(self) -> None:
        why_attached = native().close_block() if self._is_open else None
        self._is_open = False
        _one_at_a_time.release()
        if why_attached:
            warnings.warn(f"gapscope has left CUPTI attached, which slows launches: {why_attached.decode()}.",
                          stacklevel=4)

    def __enter__(self) -> "Recording":
        return self.start()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        interrupted = isinstance(error, KeyboardInterrupt)
        self.stop(interrupted)
        if interrupted and self._analysis and self.report.verdict == "hung":  # a script would not get to print it
            print(f"\ngapscope: {self.report}\n", file=sys.stderr)

    def __repr__(self) -> str:
        return repr(self.report) if self._analysis else "<gapscope.Recording, not finished>"

    def _repr_html_(self) -> Optional[str]:
        return self.report._repr_html_() if self._analysis else None


def record(output: Optional[PathLike] = None, *, source: bool = True, cupti: Optional[PathLike] = None) -> Recording:
    """Records a block of this process and its children, with no restart: `with gapscope.record() as run:`.

    Afterwards `run.report` has the diagnosis. `output` keeps the recording in that file, or in a folder ending in /.
    `source=False` leaves your source code out of it, and `cupti` names the libcupti.so to use.
    """
    return Recording(output, source, cupti)
