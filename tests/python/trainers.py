"""usage: trainers.py transformers|lightning [marks|fails]

Trains for 50 steps of 4 samples, and evaluates after every 10. With `fails`, a first try ends in an exception.
The GPU library named by GPU_LIBRARY does the GPU's work. Prints the first cause in the callback's report.
"""
import contextlib
import ctypes
import itertools
import os
import sys
import time

import torch

import gapscope

gpu_step = ctypes.CDLL(os.environ["GPU_LIBRARY"]).gpu_step
calls = itertools.count()
options = {"steps": None} if "marks" in sys.argv else {"output": "run.gapscope"}


class Samples(torch.utils.data.Dataset):
    def __init__(self, count, pause):
        self.count, self.pause = count, pause

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        time.sleep(self.pause)  # LINE: load
        return {"x": torch.ones(2), "labels": torch.ones(1)}


class Model(torch.nn.Linear):
    def forward(self, x, labels):
        gpu_step(1000)
        if "fails" in sys.argv and next(calls) == 20:
            raise MemoryError
        return {"loss": (super().forward(x) - labels).square().mean()}


training, validation = Samples(200, 0.005), Samples(20, 0)


def transformers():
    from transformers import Trainer, TrainingArguments

    callback = gapscope.TransformersCallback(**options)
    arguments = TrainingArguments("out", per_device_train_batch_size=4, num_train_epochs=1, eval_strategy="steps",
                                  eval_steps=10, save_strategy="no", report_to=[], use_cpu=True, disable_tqdm=True)
    Trainer(Model(2, 1), arguments, train_dataset=training, eval_dataset=validation, callbacks=[callback]).train()
    return callback


def lightning():
    from lightning import LightningModule, Trainer

    class Module(LightningModule):
        def __init__(self):
            super().__init__()
            self.model = Model(2, 1)

        def training_step(self, batch):
            return self.model(**batch)

        def validation_step(self, batch):
            return self.model(**batch)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters())

    callback = gapscope.LightningCallback(**options)
    Trainer(accelerator="cpu", max_epochs=1, val_check_interval=10, num_sanity_val_steps=0, logger=False,
            enable_checkpointing=False, enable_progress_bar=False, callbacks=[callback]).fit(
                Module(), *(torch.utils.data.DataLoader(samples, 4) for samples in (training, validation)))
    return callback


torch.set_num_threads(1)
if "fails" in sys.argv:
    with contextlib.suppress(MemoryError):
        globals()[sys.argv[1]]()
report = globals()[sys.argv[1]]().report
print(f'"{report.findings[0].cause}"' if report else "null")
