"""Hangs: a kernel waits for a flag that nobody sets."""

import cupy

wait_for = cupy.RawKernel('extern "C" __global__ void wait_for(volatile int* flag) { while (!*flag); }', "wait_for")
for step in range(100):
    if step == 99:
        print("hanging", flush=True)
    flag = cupy.full(1, step < 99, dtype=cupy.int32)
    wait_for((1,), (1,), (flag,))
    flag.get()  # the fault
