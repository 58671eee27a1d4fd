"""usage: faults.py FAULT... Feeds the GPU library named by GPU_LIBRARY, and has each fault strike a few times."""
import asyncio
import concurrent.futures
import ctypes
import fcntl
import functools
import gc
import http.client
import http.server
import logging
import mmap
import multiprocessing
import os
import queue
import random
import subprocess
import sys
import threading
import time

STALL = 0.04
gpu_step = ctypes.CDLL(os.environ["GPU_LIBRARY"]).gpu_step
libc = ctypes.CDLL(None)
fork = multiprocessing.get_context("fork")


def steps():
    for _ in range(10):
        gpu_step(1000)


def rounds():
    for _ in range(int(os.environ.get("ROUNDS", 4))):
        steps()
        yield
    steps()


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper


@logged
def spin(seconds=STALL):
    end = time.thread_time() + seconds
    return all(iter(lambda: sum(range(2000)) and time.thread_time() < end, False))  # LINE: spin


def compute():
    for _ in rounds():
        spin()


def sleep():
    for _ in rounds():
        time.sleep(STALL)  # LINE: sleep


def gil():
    for _ in rounds():
        rival = threading.Thread(target=spin, name="saver <ü>")
        rival.start()
        while rival.is_alive():
            gpu_step(1000)


def collect():
    gc.disable()  # or building the heap would collect too
    heap = [[i] for i in range(600_000)]
    for _ in rounds():
        gc.collect()  # LINE: collect
    return heap


def coroutine():
    async def batching():
        for _ in rounds():
            sum(range(100_000))
            await asyncio.sleep(STALL)  # LINE: coroutine
    asyncio.run(batching())


def ask_child(work):
    def serve(pipe):
        while pipe.recv():
            pipe.send(work())
    ours, theirs = fork.Pipe()
    fork.Process(target=serve, args=(theirs,), daemon=True).start()
    for _ in rounds():
        ours.send(True)
        ours.recv()  # LINE: receive


def worker():
    ask_child(spin)


def worker_collects():
    heap = [[i] for i in range(600_000)]
    ask_child(lambda: gc.collect() + len(heap))  # LINE: worker_collects


def worker_sleeps():
    ask_child(lambda: time.sleep(STALL))  # LINE: worker_sleeps


def queue_of_processes():
    def fill():
        while True:
            batches.put(spin())
    batches = fork.Queue(1)
    fork.Process(target=fill, daemon=True).start()
    for _ in rounds():
        batches.get()
        batches.get()


def pool():
    with concurrent.futures.ProcessPoolExecutor(1, fork) as workers:
        workers.submit(int).result()
        for _ in rounds():
            workers.submit(spin).result()


def held_by_child(acquire, release):
    def hold(pipe):
        while pipe.recv():
            acquire()
            pipe.send(True)
            spin()
            release()
    ours, theirs = fork.Pipe()
    fork.Process(target=hold, args=(theirs,), daemon=True).start()
    for _ in rounds():
        ours.send(True)
        ours.recv()
        acquire()
        release()


def shared_lock():
    lock = fork.Lock()
    held_by_child(lock.acquire, lock.release)


def file_lock():
    file = functools.lru_cache(lambda pid: open("lock", "w"))
    held_by_child(lambda: fcntl.flock(file(os.getpid()), fcntl.LOCK_EX),
                  lambda: fcntl.flock(file(os.getpid()), fcntl.LOCK_UN))


def timeout():
    def chatter():
        while True:
            others.put(time.sleep(0.001))
    others = queue.Queue()
    threading.Thread(target=chatter, daemon=True).start()
    for _ in rounds():
        threading.Event().wait(STALL)  # LINE: timeout


def request():
    class Slow(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            time.sleep(STALL)
            self.send_response_only(204)
            self.end_headers()
    server = http.server.HTTPServer(("127.0.0.1", 0), Slow)
    fork.Process(target=server.serve_forever, daemon=True).start()
    for _ in rounds():
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("GET", "/")
        connection.getresponse()  # LINE: request


def full_pipe():
    reads = f"import os, time\nwhile os.read(0, 65536): time.sleep({STALL})"
    with subprocess.Popen([sys.executable, "-c", reads], stdin=subprocess.PIPE, text=True) as reader:
        logging.basicConfig(stream=reader.stdin)
        for _ in rounds():
            logging.error("x" * 150_000)  # LINE: full_pipe


def late_import():
    for number, _ in enumerate(rounds()):
        with open(f"slow{number}.py", "w") as module:
            module.write("import time\ntime.sleep(0.02)\nsum(range(1_000_000))\n")
        sys.path.append(".")
        sys.path_importer_cache.clear()
        __import__(f"slow{number}")


def growing():
    for step in range(1, 30):
        steps()
        spin(step * 0.001)
    steps()


def raw_sleep():
    for _ in rounds():
        libc.thrd_sleep((ctypes.c_long * 2)(0, int(STALL * 1e9)), None)  # LINE: raw_sleep


def raw_read():
    with subprocess.Popen(f"while sleep {STALL * 2}; do echo; done", shell=True, stdout=subprocess.PIPE) as writer:
        for _ in rounds():
            os.preadv(writer.stdout.fileno(), [bytearray(1)], -1, os.RWF_HIPRI)  # LINE: raw_read


def mapped_file():
    with open("data", "w+b") as file:
        file.write(os.urandom(1 << 20) * 64)
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        pages = mmap.mmap(file.fileno(), 0)
    pages.madvise(mmap.MADV_RANDOM)
    for _ in rounds():
        sum(pages[at] for at in random.sample(range(len(pages)), 1000))  # LINE: mapped_file
    with open("/proc/self/stat") as stat:
        print("major faults:", stat.read().split()[11])


def one_core():
    def fill():
        while True:
            batches.put(spin(0.02))
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    batches = fork.Queue()
    for _ in range(5):
        fork.Process(target=fill, daemon=True).start()
    for _ in range(30):
        batches.get()
        gpu_step(1000)


def churn():
    """Frames come and go, and code is made and freed, far faster than they can be read."""
    def first(depth):
        return second(depth - 1) if depth else 0  # LINE: first

    def second(depth):
        return first(depth) + eval(compile("len('x')", "<made>", "eval"))  # LINE: second
    for _ in rounds():
        end = time.monotonic() + 0.2
        while time.monotonic() < end:
            first(random.randrange(30))


gc.disable()
if "ROUNDS" in os.environ:
    print("ready", flush=True)
for fault in sys.argv[1:]:
    globals()[fault]()
