"""A handler compresses its reply on the event loop, which also launches the model's work."""

import asyncio
import gzip
import os

from loop import FIXED, make_work, timed

work, reply = make_work(), os.urandom(2 << 20)


async def handle():
    while True:
        await asyncio.sleep(0.1)
        await asyncio.to_thread(gzip.compress, reply) if FIXED else gzip.compress(reply)  # the fault


async def main():
    handler = asyncio.create_task(handle())
    for _ in timed():
        work().item()
        await asyncio.sleep(0)
    handler.cancel()


asyncio.run(main())
