"""usage: in_a_block.py OUTPUT PROGRAM [ARGUMENT...] Runs a Python program inside `with gapscope.record()`."""
import os
import runpy
import sys

import gapscope

output, sys.argv = sys.argv[1], sys.argv[2:]
with gapscope.record(output, cupti=os.environ.get("CUPTI")):
    runpy.run_path(sys.argv[0], run_name="__main__")
