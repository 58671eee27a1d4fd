"""The callback for the Trainer of Transformers."""
from typing import Any

from transformers import TrainerCallback

from ._marks import phase
from ._training import TrainingCallback


class TransformersCallback(TrainingCallback, TrainerCallback):  # type: ignore[misc]
    """`Trainer(..., callbacks=[gapscope.TransformersCallback()])` prints a report of steps 10 to 39."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._begin_training(state.is_world_process_zero)

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._begin_step(args.train_batch_size * args.gradient_accumulation_steps)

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
