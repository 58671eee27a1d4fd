"""gapscope tells you why your GPU sits idle.

    with gapscope.record() as run:
        train()
    print(run.report)

Importing this module imports no framework. The callbacks import theirs when they are first used.
"""
import importlib
from typing import TYPE_CHECKING

from ._command import Error, version
from ._comparison import Comparison, compare
from ._fields import Actor, Device, Finding, Gap, Line, Observation
from ._marks import Phase, phase, step
from ._recording import Recording, record
from ._report import Report, analyze, inspect

if TYPE_CHECKING:
    from ._lightning import LightningCallback as LightningCallback  # noqa: F401
    from ._transformers import TransformersCallback as TransformersCallback  # noqa: F401

# The callbacks are left out, so that `from gapscope import *` needs no framework either.
__all__ = ["Actor", "Comparison", "Device", "Error", "Finding", "Gap", "Line", "Observation", "Phase", "Recording",
           "Report", "analyze", "compare", "inspect", "phase", "record", "step"]

__version__: str

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return version()
        module = {"LightningCallback": "._lightning", "TransformersCallback": "._transformers"}.get(name)
        if module is None:
            raise AttributeError(f"module 'gapscope' has no attribute '{name}'")
        return getattr(importlib.import_module(module, __name__), name)
