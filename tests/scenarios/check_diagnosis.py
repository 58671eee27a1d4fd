#!/usr/bin/env python3
"""Holds a scenario's reports to expected.json: the fault is found, its twin lacks it, and the gain was foreseen.

usage: check_diagnosis.py stored BIN NAME      from the traces in tests/data/scenarios
       check_diagnosis.py suite BIN FOLDER     runs scripts/run-scenarios, for the next mode
       check_diagnosis.py live FOLDER NAME
       check_diagnosis.py by-hand BIN          nsys and gapscope analyze, as the README has them
"""
import json
import lzma
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
DATA = PROJECT / "tests/data/scenarios"
EXPECTED = json.loads((PROJECT / "tests/scenarios/expected.json").read_text())
RUN_SCENARIOS = PROJECT / "scripts/run-scenarios"


def skip(why):
    print("skipped:", why)
    sys.exit(77)


def read(file):
    return json.loads(file.read_text())


def analyze(binaries, trace, *options):
    return json.loads(subprocess.check_output([f"{binaries}/gapscope", "analyze", trace, "--format=json", *options]))


def analyze_stored(binaries, name):
    packed = (PROJECT / "docs/demo" if name == "file-flush" else DATA) / f"{name}.sqlite.xz"
    counters = DATA / f"{name}.csv"
    with tempfile.NamedTemporaryFile() as trace:
        Path(trace.name).write_bytes(lzma.decompress(packed.read_bytes()))
        return analyze(binaries, trace.name, "--machine", DATA / "probe.json",
                       *(["--ncu", counters] if counters.exists() else []))


def observations(report):
    return {observation["kind"]: observation for observation in report["observations"]}


def share_lost(report, cause):
    return sum(f["lost_ns"] for f in report["findings"] if f["cause"] == cause) / report["devices"][0]["span_ns"]


def check_fault(want, report):
    """Returns the finding or observation."""
    if "observation" in want:
        assert observations(report)[want["observation"]]["headline"], report["observations"]
        return observations(report)[want["observation"]]
    found = next(finding for finding in report["findings"] if not finding["normal"])
    assert found["cause"] == want["cause"] and found["confidence"] != "low", found
    for field in want.keys() & {"thread", "call", "function"}:
        assert want[field] in found["culprit"][field], found
    if "period_multiple_of_ms" in want:
        periods = found["cadence"]["period_ns"] / 1e6 / want["period_multiple_of_ms"]
        assert abs(periods / max(1, round(periods)) - 1) < 0.02 and found["cadence"]["driver"] != "count", found
    if "on_tick" in want:
        assert abs(found["cadence"]["tick_ns"] / report["machine"]["tick_ns"] - 1) < 0.05, found
    return found


def check_twin(want, faulty, fixed):
    if "observation" in want:
        assert want["observation"] not in observations(fixed), fixed["observations"]
    else:
        assert share_lost(fixed, want["cause"]) < share_lost(faulty, want["cause"]) / 20, fixed["findings"]


def steps_per_second(report):
    return report["devices"][0]["steps"]["count"] / report["devices"][0]["span_ns"] * 1e9


def check_pair(name, faulty, fixed, rates):
    predicted = check_fault(EXPECTED[name], faulty)["expected_gain"]
    check_twin(EXPECTED[name], faulty, fixed)
    measured = rates[1] / rates[0] - 1
    print(f"{name}: gain predicted {'none' if predicted is None else f'{predicted:.1%}'}, measured {measured:.1%}")
    if EXPECTED[name].get("foresees_no_gain"):
        assert predicted is None
    else:
        assert predicted is not None and abs(measured - predicted) <= 0.2 * predicted


def need_gpu(binaries):
    program = Path(binaries) / "gapscope-scenario"
    if not program.exists():
        skip("built without CUDA")
    trial = subprocess.run([program, "sync-wait", "--seconds", "0.001"], capture_output=True, text=True)
    if "no GPU" in trial.stderr:
        skip("no GPU")


def stored(binaries, name):
    reports = [analyze_stored(binaries, label) for label in (name, f"{name}-fixed")]
    check_pair(name, *reports, [steps_per_second(report) for report in reports])


def suite(binaries, folder):
    shutil.rmtree(folder, ignore_errors=True)
    need_gpu(binaries)
    subprocess.run([RUN_SCENARIOS, "--bin", binaries, folder], check=True)
    assert read(Path(folder) / "probe.json")["measurements"]["copy_both_ways_bytes_per_s"]["median"] > 0


def live(folder, name):
    folder = Path(folder)
    if not folder.exists():
        skip("no GPU, or the suite failed")
    if name == "atomics" and "kernel_bound" in observations(read(folder / "atomics.json")):
        counters = folder / "traces/atomics.csv"
        if not counters.exists() or "ERR_NVGPUCTRPERM" in counters.read_text():
            skip("ncu is missing, or may not read the counters")
    files = [f"{name}.json", f"{name}-fixed.json"]
    rates = [read(folder / "figures" / file)["figures"]["steps_per_s"] for file in files]
    check_pair(name, *(read(folder / file) for file in files), rates)


def by_hand(binaries):
    need_gpu(binaries)
    nsys = runpy.run_path(str(RUN_SCENARIOS))["find_tool"]("nsys") or skip("there is no nsys")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([nsys, "profile", f"{binaries}/gapscope-scenario", "file-flush"], cwd=folder, check=True)
        trace, = Path(folder).glob("*.nsys-rep")
        subprocess.run([f"{binaries}/gapscope", "analyze", trace], check=True)
        check_fault(EXPECTED["file-flush"], analyze(binaries, trace))


if __name__ == "__main__":
    {"stored": stored, "suite": suite, "live": live, "by-hand": by_hand}[sys.argv[1]](*sys.argv[2:])
