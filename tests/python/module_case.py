"""What the tests of the Python module share."""
import json
import os
import sys
import textwrap
from pathlib import Path

from harness import BUILD, RecordCase

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
DEMO = PROJECT / "docs/demo/file-flush.sqlite.xz"
FIXED = PROJECT / "tests/data/scenarios/file-flush-fixed.sqlite.xz"
# GAPSCOPE_INSTALLED=1 tests the module that is installed, and not this build's.
MODULE_PATH = "" if os.environ.get("GAPSCOPE_INSTALLED") else str(BUILD / "python")

PRELUDE = """
import ctypes, json, os, sys, time
import gapscope

def work(steps=20, pause=0.005, samples=None):
    gpu_step = ctypes.CDLL(os.environ["GPU_LIBRARY"]).gpu_step
    for _ in range(steps):
        gapscope.step(samples)
        gpu_step(1000)
        time.sleep(pause)

def record(*arguments, **options):
    return gapscope.record(*arguments, cupti=os.environ["GPU_LIBRARY"], **options)

def say(*values):
    print(json.dumps(values))
"""
PAUSE_LINE = PRELUDE.splitlines().index("        time.sleep(pause)") + 1


class ModuleCase(RecordCase):
    def process_options(self, variables):
        return super().process_options({"PYTHONPATH": MODULE_PATH, "PYTHONDONTWRITEBYTECODE": "1", **variables})

    def script(self, code):
        script = self.folder / "job.py"
        script.write_text(PRELUDE + textwrap.dedent(code))
        return script

    def printed_by(self, command, **variables):
        """The last line, as JSON."""
        result = self.run_plainly(command, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.errors = result.stderr
        return json.loads(result.stdout.splitlines()[-1])

    def said_by(self, code, python=sys.executable, **variables):
        return self.printed_by([python, self.script(code)], **variables)
