"""Runs the built gapscope on the project's traces, and on altered copies of them."""
import functools
import json
import lzma
import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
SAMPLES = Path(__file__).resolve().parent / "samples"
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
HOSTILE = '=</script><img src=x onerror="document.title=1">,"\n\x1b[2J<!--'


def run(*arguments, status=0):
    done = subprocess.run([os.environ["GAPSCOPE"], *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, f"{arguments} exited with {done.returncode}: {done.stderr}"
    return done


def as_json(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


@functools.cache
def trace(name):
    folder = "docs/demo" if name == "file-flush" else "tests/data/scenarios"
    file = SCRATCH / f"{name}.sqlite"
    file.write_bytes(lzma.decompress((PROJECT / folder / f"{name}.sqlite.xz").read_bytes()))
    return file


def renamed(label, names):
    """The demo trace with other names in it."""
    file = shutil.copy(trace("file-flush"), SCRATCH / f"{label}.sqlite")
    database = sqlite3.connect(file)
    for table, column in [("StringIds", "value"), ("NVTX_EVENTS", "text")]:
        database.executemany(f"UPDATE {table} SET {column} = ?2 WHERE {column} = ?1", names.items())
    database.commit()
    database.close()
    return file


def repeated(times):
    """The demo trace's loop over and over, and its number of events."""
    file = shutil.copy(trace("file-flush"), SCRATCH / "repeated.sqlite")
    database = sqlite3.connect(file)
    start, end = database.execute("SELECT min(start), max(end) FROM CUPTI_ACTIVITY_KIND_MEMCPY").fetchone()
    strides = {"start": end - start, "end": end - start, "correlationId": 1_000_000}
    events = 0
    for table in ["OSRT_API", "SCHED_EVENTS", "NVTX_EVENTS",
                  *(f"CUPTI_ACTIVITY_KIND_{kind}" for kind in ("KERNEL", "MEMCPY", "RUNTIME"))]:
        columns = [f"{name} + ?1 * {strides[name]}" if name in strides else name
                   for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
        database.execute(f"DELETE FROM {table} WHERE start > {end}")
        database.execute(f"CREATE TEMP TABLE once_{table} AS SELECT * FROM {table} WHERE start >= {start}")
        database.executemany(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM once_{table}",
                             [(turn,) for turn in range(1, times)])
        events += database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
    database.commit()
    database.close()
    return file, events


def odd_name(seed):
    """Begins with a letter and holds no control character, so every format must give it back unchanged."""
    return "w" + "".join(random.Random(seed).choices(list("ab,;\"'\\/<>&=%{}é漢😀") + ["</script>"], k=4)) + "z"
