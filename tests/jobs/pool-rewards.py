"""Rewards are scored in a process pool, and the loop waits for them."""

import concurrent.futures

from loop import FIXED, make_work, timed


def reward(seed):
    return sum(seed * i % 977 for i in range(10 if FIXED else 200_000))  # the fault


pool = concurrent.futures.ProcessPoolExecutor(2)
list(pool.map(reward, range(2)))
work = make_work()
for step in timed():
    work().item()
    list(pool.map(reward, [step, step + 1]))
