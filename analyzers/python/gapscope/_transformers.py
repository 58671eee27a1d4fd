"""The callback for the Trainer of Transformers."""
import sys
import threading
import time
import traceback
from types import FrameType
from typing import Any

from transformers import TrainerCallback

from ._marks import phase
from ._training import TrainingCallback


class TransformersCallback(TrainingCallback, TrainerCallback):  # type: ignore[misc]
    """`Trainer(..., callbacks=[gapscope.TransformersCallback()])` prints a report of steps 10 to 39."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._begin_training(state.is_world_process_zero)

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        was_recording = self._recording is not None
        self._begin_step(args.train_batch_size * args.gradient_accumulation_steps)
        if self._recording is not None and not was_recording:
            callers = [frame for frame, _ in traceback.walk_stack(sys._getframe(1))]
            loop = next((frame for frame in callers if frame.f_code.co_name == "train"), callers[-1])
            threading.Thread(target=self._end_with, args=(loop, threading.get_ident()), name="gapscope").start()

    def _end_with(self, loop: FrameType, thread: int) -> None:
        """The Trainer tells no callback when training ends in an exception, so this watches for its frame to go."""
        recording = self._recording
        while self._recording is recording:
            innermost = sys._current_frames().get(thread)
            if innermost is None or all(frame is not loop for frame, _ in traceback.walk_stack(innermost)):
                return self._end_training(interrupted=True)
            del innermost  # or its tensors would outlive it
            time.sleep(0.2)

    # The Trainer calls nothing before it evaluates or saves, but `control` says what comes next.
    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        phase("eval" if control.should_evaluate else "checkpoint" if control.should_save else None)

    on_epoch_end = on_step_end

    def on_evaluate(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        phase("checkpoint" if control.should_save else None)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        phase(None)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._end_training()
