"""What the callbacks for training frameworks share."""
import sys
from collections.abc import Mapping
from typing import Optional

from . import _marks
from ._command import Error, PathLike
from ._recording import Recording, record
from ._report import Report

DEFAULT_STEPS = range(10, 40)


def samples_in(batch: object) -> Optional[int]:
    """The first dimension of the first tensor in it."""
    if shape := getattr(batch, "shape", None):
        return int(shape[0])
    parts = batch.values() if isinstance(batch, Mapping) else batch if isinstance(batch, (list, tuple)) else ()
    return next(filter(None, map(samples_in, parts)), None)


class TrainingCallback:
    """Marks steps and phases for whatever records the job. If nothing does, it records some steps itself."""

    def __init__(self, steps: Optional[range] = DEFAULT_STEPS, output: Optional[PathLike] = None) -> None:
        """`steps` are counted from 0 at the start of training; `None` only marks. `output` is as for `record`."""
        if steps is not None and not isinstance(steps, range):
            raise TypeError(f"steps takes a range, such as range(10, 40), not {steps!r}")
        self._steps = steps or range(0)
        self._output = output
        self._begun = 0
        self._recording: Optional[Recording] = None
        self._prints = True
        self.report: Optional[Report] = None

    def _begin_training(self, is_first_rank: bool) -> None:
        self._begun = 0
        self._prints = is_first_rank

    def _begin_step(self, samples: Optional[int]) -> None:
        _marks.phase(None)
        if self._begun == self._steps.stop:
            self._stop_recording()
        elif self._steps and self._begun == self._steps.start and not _marks.is_observed():
            try:
                self._recording = record(self._output).start()
            except (Error, OSError) as error:
                self._say(f"nothing is recorded: {error}")
        self._begun += 1
        _marks.step(samples)

    def _end_training(self, interrupted: bool = False) -> None:
        _marks.phase(None)
        self._stop_recording(interrupted)
        if self._steps and self._begun <= self._steps.start and not _marks.is_observed():
            self._say(f"nothing is recorded: training ended before step {self._steps.start}.")

    def _stop_recording(self, interrupted: bool = False) -> None:
        """No failure of ours may end the training."""
        recording, self._recording = self._recording, None
        if recording is None:
            return
        try:
            recording.stop(interrupted)
            self.report = recording.report
            self._say(f"steps {self._steps.start} to {self._begun - 1}\n{self.report}")
        except (Error, OSError) as error:
            self._say(str(error))

    def _say(self, message: str) -> None:
        if self._prints:
            print(f"\ngapscope: {message}", file=sys.stderr, flush=True)
