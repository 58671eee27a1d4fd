"""`with gapscope.record()`, steps and phases. Only the GPU is a stand-in."""
import json
import signal
import sys
import unittest

from harness import BUILD, MS, PROGRAMS, PYTHONS, line_of, main, needs_pythons, needs_stand_in
from module_case import HERE, PAUSE_LINE, PRELUDE, ModuleCase

FAULTS = PROGRAMS / "faults.py"
JUPYTER = BUILD / "notebook/bin/jupyter-execute"
SUMMARY = """
def summary(run):
    report = run.report
    sleep = next(finding for finding in report.findings if finding.cause == "sleep")
    return [report.estimated, report.devices[0].steps.count, sleep.culprit.location]
"""


@needs_stand_in
class Blocks(ModuleCase):
    def right(self, steps=20):
        return [False, steps, f"{self.folder}/job.py:{PAUSE_LINE}"]

    def test_again_and_again_with_nothing_left_behind(self):
        blocks, before, after = self.said_by(SUMMARY + """
def holdings():
    children = open(f"/proc/self/task/{os.getpid()}/children").read()
    return [len(os.listdir(f"/proc/self/{what}")) for what in ("fd", "task")] + [children, os.listdir("tmp")]

def block(steps):
    with record() as run:
        work(steps)
    work(5)
    return summary(run)

os.mkdir("tmp")
work(5)
before = holdings()
say([block(steps) for steps in (20, 30, 20)], before, holdings())
""", TMPDIR=str(self.folder / "tmp"))
        self.assertEqual(blocks, [self.right(20), self.right(30), self.right(20)])
        self.assertEqual(after, before)

    def test_cuda_that_starts_in_the_block(self):
        self.assertEqual(self.said_by(SUMMARY + """
with record() as run:
    work()
say(summary(run), os.popen("env").read().count("CUDA_INJECTION"))
"""), [self.right(), 0])

    @needs_pythons
    def test_each_python(self):
        for python in PYTHONS:
            with self.subTest(python):
                code = SUMMARY + "work(2)\nwith record() as run: work()\nsay(summary(run))"
                self.assertEqual(self.said_by(code, python), [self.right()])

    def test_it_says_what_it_lacks(self):
        text, = self.said_by("with record() as run: work()\nsay(str(run.report))")
        self.assertRegex(" ".join(text.split()), "block.*gapscope record")

    def test_an_exception_passes_through_and_leaves_a_report(self):
        self.assertEqual(self.said_by(SUMMARY + """
try:
    with record("kept.gapscope") as run:
        work()
        raise KeyError(7)
except KeyError as error:
    say(error.args, summary(run))
"""), [[7], self.right()])
        self.assertTrue((self.folder / "kept.gapscope").is_file())

    def test_a_file_that_was_recorded_over_is_not_taken_for_the_first_run(self):
        result = self.run_plainly([sys.executable, self.script(
            "with record('a.gapscope') as first: work()\nwith record('a.gapscope'): work()\nfirst.report")])
        self.assertIn("has changed or gone", result.stderr)

    def test_errors_leave_it_usable(self):
        *messages, after = self.said_by(SUMMARY + """
def message(action):
    try:
        action()
    except gapscope.Error as error:
        return str(error)

unwritable = message(record("no/such/folder.gapscope").start)
with record() as run:
    work()
    nested, early = message(record().start), message(lambda: run.report)
say(unwritable, nested, early, summary(run))
""")
        for message, words in zip(messages, ("no/such", "being recorded already", "until the block has ended")):
            self.assertIn(words, message)
        self.assertEqual(after, self.right())

    def test_ctrl_c_in_a_hung_block(self):
        job = self.start_bare([sys.executable, self.script("""
import threading
lock = threading.Lock()
try:
    with record() as run:
        work(pause=0)
        lock.acquire()
        threading.Timer(3, print, ["ready"], {"flush": True}).start()
        lock.acquire()
except KeyboardInterrupt:
    say(run.report.verdict, run.report.findings[0].chain[0].source)
""")])
        job.send_signal(signal.SIGINT)
        self.assertEqual(json.loads(job.stdout.readline()), ["hung", "lock.acquire()"])
        self.assertIn("gapscope: Hung", job.stderr.read())

    def test_a_forked_child_leaves_the_block_to_its_parent(self):
        self.assertEqual(self.said_by(SUMMARY + """
with record() as run:
    work(10)
    if os.fork() == 0:
        sys.exit()
    os.wait()
    work(10)
say(summary(run))
"""), [self.right()])

    def test_without_cupti_it_looks_from_outside(self):
        estimated, warnings = self.said_by("""
work(2)
with gapscope.record(cupti=__file__) as run:
    work(100)
say(run.report.estimated, run.report.warnings)
""")
        self.assertTrue(estimated)
        self.assertIn("cannot be loaded as CUPTI", " ".join(warnings))

    def test_native_code_that_compiles_is_recognised(self):
        causes, = self.said_by("""
nvrtc = ctypes.CDLL(os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/lib64/libnvrtc.so")

def compile_kernel(number):
    program = ctypes.c_void_p()
    source = b"__global__ void k(double* x) { *x = pow(sin(*x), tgamma(*x + %d)); }" % number
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"k.cu", 0, None, None)
    assert nvrtc.nvrtcCompileProgram(program, 0, None) == 0

work(2)
compile_kernel(0)
with record() as run:
    for number in range(1, 40):
        work(5, pause=0)
        compile_kernel(number)
say([finding.cause for finding in run.report.findings if finding.cause != "preempted"])
""", STAND_IN="with-thread", CUDA_CACHE_DISABLE="1")
        self.assertEqual(causes[0], "jit_compile")

    def record_fault(self, fault):
        result = self.run_plainly([sys.executable, HERE / "in_a_block.py", self.file, FAULTS, fault],
                                  CUPTI=str(self.cupti))
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_lock_is_not_tied_to_what_another_wait_was_for(self):
        self.record_fault("shared_lock")
        self.assertEqual([actor["source"] for actor in self.finding("lock_wait")["chain"]], ["acquire()"])

    def test_same_cause_and_line_as_the_command(self):
        for fault, cause, marker in (("compute", "host_compute", "spin"), ("collect", "gc_pause", "collect"),
                                     ("worker", "input_wait", "spin"), ("full_pipe", "output_wait", "full_pipe")):
            with self.subTest(fault):
                self.record_fault(fault)
                chain = self.finding(cause, 10 * MS)["chain"]
                self.assertIn(f"{FAULTS}:{line_of(FAULTS, marker)}", [actor["location"] for actor in chain])


@needs_stand_in
class Marks(ModuleCase):
    JOB = """
def job():
    for _ in range(3):
        work(10, samples=8)
        with gapscope.phase("validation"):
            for _ in range(30):
                ctypes.CDLL(os.environ["GPU_LIBRARY"]).gpu_step(1000)
    work(10, samples=8)
"""

    def assert_marked(self):
        device = self.report()["devices"][0]
        self.assertEqual((device["steps"]["count"], device["steps"]["units"]), (40, 8), device["steps"])
        self.assertEqual({phase["name"]: phase["count"] for phase in device["phases"]}["validation"], 3)

    def test_in_a_block(self):
        self.said_by(self.JOB + f"with record({str(self.file)!r}): job()\nsay()")
        self.assert_marked()

    def test_under_the_command(self):
        self.record([sys.executable, self.script(self.JOB + "job()")])
        self.assert_marked()

    def test_a_bad_count_of_samples_is_left_out(self):
        self.assertEqual(self.said_by("with record() as run: work(samples=(3, 4))\n"
                                      "say(gapscope.analyze(run).devices[0].steps.units)"), [None])

    def test_with_nothing_recording_they_load_nothing(self):
        self.assertNotIn("libgapscope", *self.said_by(self.JOB + "job()\nsay(open('/proc/self/maps').read())"))


@needs_stand_in
@unittest.skipUnless(JUPYTER.exists(), "no Jupyter: see scripts/setup-conda")
class Notebook(ModuleCase):
    def test_from_top_to_bottom(self):
        cells = [PRELUDE, "with record() as slow:\n    work(40)\nslow.report",
                 "slow.report.findings[0].culprit.location",
                 "frame = slow.report.to_pandas()\nframe.groupby('cause').length_ns.sum().idxmax()",
                 "with record() as fast:\n    work(200, pause=0)\n"
                 "comparison = gapscope.compare(slow, fast)\ncomparison",
                 "comparison.workloads[0].differences[0].verdict",
                 "import queue, threading\nthreading.Timer(3, os.kill, [os.getpid(), 2]).start()\n"
                 "try:\n    with record() as hung:\n        queue.Queue().get()\nexcept KeyboardInterrupt:\n    pass\n"
                 "[actor.source for actor in hung.report.findings[0].chain]"]
        notebook = self.folder / "job.ipynb"
        notebook.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
            {"cell_type": "code", "source": cell.strip("\n"), "metadata": {}, "outputs": [], "execution_count": None}
            for cell in cells]}))
        result = self.run_plainly([JUPYTER, "--inplace", notebook], HOME=str(self.folder))
        self.assertEqual(result.returncode, 0, result.stderr)
        _, report, location, cause, comparison, verdict, hang = [
            {kind: "".join(lines) for output in cell["outputs"]
             for kind, lines in output.get("data", {}).items()}
            for cell in json.loads(notebook.read_text())["cells"]]
        self.assertIn("time.sleep(pause)", report["text/plain"])
        self.assertEqual([shown["text/plain"] for shown in (location, cause, verdict)],
                         [f"'In[1]:{PAUSE_LINE - 1}'", "'sleep'", "'faster'"])
        self.assertEqual(hang["text/plain"], "['queue.Queue().get()']")
        for page in (report, comparison):
            self.assertRegex(page["text/html"], "^<iframe")


if __name__ == "__main__":
    main()
