#!/usr/bin/env python3
"""Acts as nsys, ncu, gapscope-scenario or `gapscope record`, by the name it is called by, from the stored files."""
import lzma
import os
import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data/scenarios"
name, arguments = Path(sys.argv[0]).name, sys.argv[1:]


def file_after(option):
    return Path(arguments[arguments.index(option) + 1].replace("%%", "%"))


def record(trace, program):
    if subprocess.run(program).returncode != 0:
        sys.exit(1)
    trace.write_bytes(lzma.decompress((DATA / f"{trace.stem}.sqlite.xz").read_bytes()))


if name == "nsys":
    record(file_after("--output"), arguments[3:])
elif name == "ncu":
    file_after("--log-file").write_bytes((DATA / file_after("--log-file").name).read_bytes())
elif name == "gapscope" and arguments[0] == "record":
    record(file_after("-o"), arguments[arguments.index("--") + 1:])
elif name == "gapscope" and arguments[0] == "probe":
    file_after("-o").write_bytes((DATA / "probe.json").read_bytes())
elif name == "gapscope":
    os.execv(os.environ["REAL_GAPSCOPE"], sys.argv)
elif arguments == ["--list"]:
    print("atomics\ngather\nbroken")
elif arguments[0] == "broken":
    sys.exit("wrong result")
elif arguments[-1].startswith("--output="):
    Path(arguments[-1].removeprefix("--output=")).write_text('{"figures": {"steps_per_s": 1}}')
