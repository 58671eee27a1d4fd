"""The loop appends to an index under a file lock, which an uploader in another process holds while it compresses."""

import fcntl
import multiprocessing
import os
import tempfile
import time
import zlib

from loop import FIXED, make_work, timed

index = tempfile.mkstemp()[1]


def upload():
    block = os.urandom(3 << 20)
    while True:
        with open(index + ("2" if FIXED else ""), "a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            zlib.compress(block)  # the fault
        time.sleep(0.2)


multiprocessing.Process(target=upload, daemon=True).start()
work = make_work()
for step in timed():
    work().item()
    with open(index, "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        print(step, file=file)
