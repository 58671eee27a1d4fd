"""usage: hangs.py HOW. Feeds the GPU library named by GPU_LIBRARY, prints a line, and hangs or only seems to."""
import asyncio
import atexit
import ctypes
import fcntl
import multiprocessing
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
import time

fork = multiprocessing.get_context("fork")


def steps(count=20):
    if "GPU_LIBRARY" in os.environ:
        gpu = ctypes.CDLL(os.environ["GPU_LIBRARY"])
        for _ in range(count):
            gpu.gpu_step(1000)
        return gpu


def ready():
    os.write(1, b"ready\n")


def beside(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, name=function.__name__, daemon=True)
    thread.start()
    return thread


def heartbeat():
    while True:
        time.sleep(0.05)


class Account:
    def __init__(self, kind):
        self.lock = kind()


def transfer(source, target):
    with source.lock:
        time.sleep(0.1)
        with target.lock:  # LINE: transfer
            pass


def lock_cycle(kind=threading.Lock):
    first, second, third = Account(kind), Account(kind), Account(kind)
    beside(transfer, second, third)
    beside(transfer, third, first)
    ready()
    transfer(first, second)


def rlock_cycle():
    lock_cycle(threading.RLock)


def plain_acquire():
    def take(own, other):
        own.acquire()
        time.sleep(0.1)
        other.acquire()  # LINE: plain_acquire
    locks = threading.Lock(), threading.Lock()
    beside(take, *locks)
    ready()
    take(*reversed(locks))


def join_under_lock():
    def flush():
        with lock:  # LINE: join_under_lock
            pass
    lock = threading.Lock()
    with lock:
        ready()
        beside(flush).join()


def inherited_lock():
    def log():
        with lock:  # LINE: inherited_lock
            time.sleep(0.3)
    lock = threading.Lock()
    beside(log)
    time.sleep(0.05)
    child = fork.Process(target=log)
    child.start()
    ready()
    child.join()


def full_pipe():
    child = subprocess.Popen([sys.executable, "-c", "print('x' * 1_000_000)"], stdout=subprocess.PIPE)
    ready()
    child.wait()  # LINE: full_pipe


def full_queue():
    results = fork.Queue()
    child = fork.Process(target=results.put, args=("x" * 1_000_000,))
    child.start()
    ready()
    child.join()  # LINE: full_queue


def loader(trouble):
    """Like a DataLoader with a thread that pins memory."""
    def work():
        while True:
            if indexes.get() == 5:
                ready()
                trouble()
            batches.put(0)

    def pin():
        while True:
            try:
                pinned.put(batches.get(timeout=0.4))
            except queue.Empty:
                pass
    indexes, batches, pinned = fork.Queue(), fork.Queue(), queue.Queue()
    for _ in range(3):
        fork.Process(target=work, daemon=True).start()
    beside(pin)
    for index in range(10):
        indexes.put(index)
        pinned.get()  # LINE: loader


def stuck_worker():
    store = socket.socketpair()
    loader(lambda: store[0].recv(1))  # LINE: stuck_worker


def stopped_worker():
    loader(lambda: os.kill(os.getpid(), signal.SIGSTOP))  # LINE: stopped_worker


def dead_worker():
    loader(lambda: os.kill(os.getpid(), signal.SIGKILL))


def dead_mount():
    """A lease makes the kernel hold up an open, as a server that does not answer would."""
    name = f"shard{os.getpid()}"
    if os.fork() == 0:
        signal.signal(signal.SIGIO, signal.SIG_IGN)
        fcntl.fcntl(os.open(name, os.O_CREAT | os.O_RDWR), fcntl.F_SETLEASE, fcntl.F_WRLCK)
        ready()
        signal.pause()
    time.sleep(0.2)
    open(name).read()  # LINE: dead_mount


def endless_loop():
    position = 0
    ready()
    while position < 10:  # LINE: endless_loop
        position = position  # LINE: endless_loop


def rank():
    gpu = steps()
    gpu.gpu_all_reduce(1)
    ready()
    while os.environ["RANK"] == os.environ["ODD_RANK"] and not os.path.exists("done"):
        time.sleep(0.1)  # LINE: rank
    gpu.gpu_all_reduce(0)  # LINE: all_reduce


def missing_rank():
    for number in "01":
        subprocess.Popen([sys.executable, __file__, "rank"], stdout=None if number == "1" else subprocess.DEVNULL,
                         env={**os.environ, "RANK": number, "WORLD_SIZE": "2", "ODD_RANK": "1"})
    os.wait()


def open_range():
    steps().gpu_push_range(b"fetch shard")
    ready()
    os.read(os.pipe()[0], 1)


def event_loop_server():
    async def serve():
        await asyncio.start_unix_server(print, f"socket{os.getpid()}")
        ready()
        await asyncio.Event().wait()
    asyncio.run(serve())


def queue_server():
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"socket{os.getpid()}")
    listener.listen()
    beside(listener.accept)
    ready()
    queue.Queue().get()


def evaluation():
    ready()
    for number in range(10 ** 10):
        str(number)  # LINE: evaluation


def paced_item(number):
    sum(range(200_000))
    time.sleep(0.1)


def paced_pool():
    with fork.Pool(2) as pool:
        ready()
        pool.map(paced_item, range(10_000))


def timed_wait():
    ready()
    while not threading.Event().wait(20):
        pass


def missed_task_done():
    items = queue.Queue()
    items.put(1)
    ready()
    items.join()  # LINE: missed_task_done


def slow_exit():
    atexit.register(time.sleep, 100)
    ready()


def healthy():
    ready()
    while steps() or sum(range(1000)):
        time.sleep(0 if "GPU_LIBRARY" in os.environ else 0.01)


if sys.argv[1] not in ("rank", "missing_rank"):
    steps()
    beside(heartbeat)
globals()[sys.argv[1]]()
