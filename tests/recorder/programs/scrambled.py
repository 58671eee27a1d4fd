"""Looks like a Python program to a reader outside, and then overwrites its own frames and code with noise."""
import ctypes
import os
import random
import sys
import threading
import time


def victim(depth):
    return victim(depth - 1) if depth else threading.Event().wait()


threads = [threading.Thread(target=victim, args=(20,), daemon=True) for _ in range(8)]
for thread in threads:
    thread.start()
time.sleep(0.1)
objects = []
for frame in (sys._current_frames()[thread.ident] for thread in threads):
    while frame:
        # From 3.11 on, the frame that the interpreter runs lies behind the object.
        objects.append(ctypes.c_size_t.from_address(id(frame) + 24).value if sys.version_info >= (3, 11) else id(frame))
        frame = frame.f_back
objects += [id(victim.__code__), id(victim.__code__.co_name), id(threads[0])]
os.write(1, b"ready\n")
random.seed(1)
words = [ctypes.c_size_t.from_address(address + 8 * i) for address in objects for i in range(2, 8)]
while True:
    random.choice(words).value = random.choice([0, 1, 2 ** 63, 2 ** 64 - 1, random.choice(objects)])
    time.sleep(0.001)
