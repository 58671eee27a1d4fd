"""The `gapscope` command of a wheel, and `python -m gapscope`."""
import os
import signal
import sys
from pathlib import Path

from ._command import PROGRAM


def main() -> None:
    """Becomes the real command. A recorded program must inherit nothing that Python changed as it started."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    original = {name: value for name, _, value in (entry.partition(b"=") for entry in entries) if name}
    os.execve(PROGRAM, ["gapscope", *sys.argv[1:]], original)


if __name__ == "__main__":
    main()
