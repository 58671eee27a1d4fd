"""Prints what a mark costs when nothing records, beside an empty function."""
import timeit

import gapscope


def empty(samples=None):
    pass


for code in ("empty(samples=8)", "gapscope.step(samples=8)", "with gapscope.phase('eval'): pass"):
    best = min(timeit.repeat(code, number=100_000, repeat=7, globals={"gapscope": gapscope, "empty": empty}))
    print(f"{code}: {best * 1e4:.0f} ns")
