"""usage: host.py gc|gil. Feeds the GPU library named by GPU_LIBRARY, if there is one, and stalls now and then."""
import ctypes
import gc
import os
import sys
import threading
import time

library = os.environ.get("GPU_LIBRARY")
step = ctypes.CDLL(library).gpu_step if library else lambda microseconds: time.sleep(microseconds / 1e6)


def compute():
    end = time.monotonic() + 0.08
    while time.monotonic() < end:
        pass


gc.disable()
heap = [[i] for i in range(600_000 if sys.argv[1] == "gc" else 0)]
for _ in range(5):
    for _ in range(20):
        step(1000)
    if sys.argv[1] == "gc":
        before = time.monotonic_ns()
        gc.collect()
        print(before, time.monotonic_ns())
    else:
        rival = threading.Thread(target=compute)
        rival.start()
        while rival.is_alive():
            step(1000)
step(1000)
