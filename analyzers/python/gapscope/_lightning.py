"""The callback for Lightning."""
import importlib
import sys
from typing import Any

from ._marks import phase
from ._training import TrainingCallback, samples_in

# Lightning comes under two names, and a Trainer takes only callbacks of its own package. So this is one of each that
# the program has imported.
_PACKAGES = [name for name in ("lightning.pytorch", "pytorch_lightning") if name in sys.modules]
_Callback: Any = type("Callback", tuple(importlib.import_module(name).Callback
                                        for name in _PACKAGES or ["lightning.pytorch"]), {})


class LightningCallback(TrainingCallback, _Callback):  # type: ignore[misc]
    """`Trainer(callbacks=[gapscope.LightningCallback()])` prints a report of steps 10 to 39."""

    def on_train_start(self, trainer: Any, module: Any) -> None:
        self._begin_training(trainer.is_global_zero)

    def on_train_batch_start(self, trainer: Any, module: Any, batch: Any, index: int) -> None:
        if index % trainer.accumulate_grad_batches == 0:
            samples = samples_in(batch)
            self._begin_step(samples and samples * trainer.accumulate_grad_batches)

    def on_validation_start(self, trainer: Any, module: Any) -> None:
        phase("eval")

    def on_validation_end(self, trainer: Any, module: Any) -> None:
        phase(None)

    def on_train_end(self, trainer: Any, module: Any) -> None:
        self._end_training()

    def on_exception(self, trainer: Any, module: Any, error: BaseException) -> None:
        self._end_training(interrupted=isinstance(error, KeyboardInterrupt))
