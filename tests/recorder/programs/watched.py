"""usage: watched.py HOW SECONDS

Is healthy for that long, and then does as HOW says. It feeds the GPU library named by GPU_LIBRARY, or else PyTorch.
"""
import ctypes
import gc
import os
import queue
import socket
import sys
import threading
import time

if "GPU_LIBRARY" in os.environ:
    gpu = ctypes.CDLL(os.environ["GPU_LIBRARY"])

    def step(training=True):
        gpu.gpu_step(2000 if training else 5000)
else:
    import torch

    model = torch.nn.Sequential(*(torch.nn.Linear(4096, 4096) for _ in range(4))).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)
    batch = torch.randn(1024, 4096, device="cuda")

    def step(training=True):
        with torch.set_grad_enabled(training):
            loss = model(batch if training else batch.repeat(4, 1)).square().mean()
        if training:
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        loss.item()


def run_for(seconds, one=step):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        one()


def tokenise(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end and "a few words of text ".split() * 1000:  # LINE: tokenise
        pass


def slowdown():
    run_for(float(os.environ.get("SLOW_SECONDS", 14)), lambda: (step(), tokenise(0.012)))


def stall():
    tokenise(2)
    run_for(2)


def sleep():
    time.sleep(2)  # LINE: sleep
    run_for(2)


def collection():
    class Slow:
        def __del__(self):
            time.sleep(2)

    garbage = Slow()
    garbage.cycle = garbage
    del garbage
    gc.collect()
    run_for(2)


def hang():
    lock = threading.Lock()
    with lock:
        print("ready", flush=True)
        lock.acquire()  # LINE: hang


def evaluations():
    for _ in range(2):
        run_for(7, lambda: step(training=False))
        run_for(2)


def server():
    requests = queue.Queue()
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=lambda: [requests.put(listener.accept()) for _ in range(9)], daemon=True).start()
    for pause in (2, float(os.environ.get("IDLE_SECONDS", 5))):
        threading.Timer(pause, socket.create_connection, [listener.getsockname()]).start()
        requests.get()
        run_for(0.5)


def healthy():
    print("ready", flush=True)
    run_for(float(os.environ.get("MORE_SECONDS", 0)))


step()
run_for(float(sys.argv[2]))
globals()[sys.argv[1]]()
