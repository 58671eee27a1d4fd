"""The line to change, in real Python programs and across their processes. Only the GPU is a stand-in."""
import csv
import io
import os
import subprocess
import sys
import unittest
from pathlib import Path

from harness import (BUILD, GAPSCOPE, MS, PROGRAMS, PYTHONS, RECORDED, RecordCase, line_of, main, needs_pythons,
                     needs_stand_in)

FAULTS = PROGRAMS / "faults.py"


class LineChecks:
    def diagnose(self, fault, cause, options=(), at_least=40 * MS):
        self.record([sys.executable, FAULTS, fault], options)
        return self.finding(cause, at_least)

    def assert_at(self, actor, marker):
        self.assertEqual(actor["location"], f"{FAULTS}:{line_of(FAULTS, marker)}", actor)

    def check_frames(self, python):
        self.record([python, FAULTS, "compute", "sleep", "collect", "worker"])
        report = self.report()
        self.assertNotIn("lines are not recorded", " ".join(report["warnings"]))
        for cause, marker in {"host_compute": "spin", "sleep": "sleep", "gc_pause": "collect"}.items():
            self.assert_at(self.finding(cause, 10 * MS, report)["culprit"], marker)
        computing = self.finding("host_compute", report=report)["culprit"]
        self.assertEqual((computing["thread"], computing["function"]), ("MainThread", "spin"))
        self.assertEqual([frame["function"] for frame in computing["stack"] if frame["language"] == "python"][-4:],
                         ["spin", "wrapper", "compute", "<module>"])
        waiter, *_, worker = self.finding("input_wait", report=report)["chain"]
        self.assert_at(waiter, "receive")
        self.assert_at(worker, "spin")
        self.assertNotEqual(waiter["pid"], worker["pid"])

        self.record([python, FAULTS, "coroutine", "gil"])
        report = self.report()
        self.assert_at(self.finding("sleep", report=report)["culprit"], "coroutine")
        if not Path(python).parents[1].name.endswith("t"):
            holder = self.finding("gil_wait", 10 * MS, report)["culprit"]
            self.assertEqual(holder["thread"], "saver <ü>")
            self.assert_at(holder, "spin")


@needs_stand_in
@needs_pythons
class EachPython(LineChecks, RecordCase):
    def test_frames(self):
        for python in PYTHONS:
            with self.subTest(python):
                self.check_frames(python)

    def test_layouts_are_those_of_the_headers(self):
        root = PROGRAMS.parents[2]
        made = subprocess.check_output([root / "scripts/python-layouts", *PYTHONS], text=True)
        self.assertEqual(made.split(), (root / "probes/python/layout_table.cpp").read_text().split())


@needs_stand_in
class ThisPython(LineChecks, RecordCase):
    """Debian's build is stripped."""

    def test_frames(self):
        self.check_frames(sys.executable)

    def test_frames_with_perf_denied(self):
        self.launcher = [RECORDED / "deny_perf"]
        self.check_frames(sys.executable)

    def test_unknown_interpreter_gets_a_note(self):
        self.record([RECORDED / "future_python"])
        self.assert_warns("the program runs 3.99")

    def test_frames_that_change_as_they_are_read_give_no_wrong_line(self):
        lines = self.diagnose("churn", "host_compute")["lines"]
        right = {name: {line_of(FAULTS, name), line_of(FAULTS, name) - 1} for name in ("first", "second")}
        self.assertEqual(lines[0]["function"], "second")
        for line in lines:
            if line["function"] != "churn":
                self.assertIn(int(line["location"].rpartition(":")[2]), right[line["function"]])

    def test_every_output_shows_the_line(self):
        self.diagnose("compute", "host_compute")
        place = f"faults.py:{line_of(FAULTS, 'spin')}"
        longest = max(self.report()["gaps"], key=lambda gap: gap["end_ns"] - gap["start_ns"])["number"]
        for options in ([], ["--gap", str(longest)], ["--format", "html"], ["--format", "perfetto"]):
            self.run_plainly([GAPSCOPE, "analyze", self.file, "-o", "out", *options])
            self.assertIn(place.encode(), (self.folder / "out").read_bytes(), options)
        table = self.run_plainly([GAPSCOPE, "analyze", self.file, "--format", "csv"]).stdout
        row = next(row for row in csv.DictReader(io.StringIO(table)) if row["cause"] == "host_compute")
        self.assertIn("time.thread_time() < end", row["culprit_source"])
        self.assertIn(place, row["culprit_stack"])

    def test_source_can_be_left_out(self):
        self.assertIsNone(self.diagnose("compute", "host_compute", ["--no-source"])["culprit"]["source"])
        self.assertIn("thread_time", self.diagnose("compute", "host_compute")["culprit"]["source"])
        self.assertNotIn("thread_time", str(self.report("--no-source")))

    def test_an_import_is_one_finding(self):
        finding = self.diagnose("late_import", "module_load", at_least=80 * MS)
        self.assertIn("import", finding["fix"])

    def test_a_growing_stall_is_said_to_grow(self):
        self.assertGreater(self.diagnose("growing", "host_compute")["growth"], 2)


@needs_stand_in
class AcrossProcesses(LineChecks, RecordCase):
    def test_a_worker_that_computes_is_input(self):
        for fault in ("queue_of_processes", "pool"):
            with self.subTest(fault):
                finding = self.diagnose(fault, "input_wait")
                self.assert_at(finding["culprit"], "spin")
                self.assertFalse(finding["real_idle"])
                self.assertNotIn("DataLoader", finding["fix"])

    def test_a_worker_s_own_trouble_keeps_its_name(self):
        for fault, cause in {"worker_collects": "gc_pause", "worker_sleeps": "sleep"}.items():
            with self.subTest(fault):
                self.assert_at(self.diagnose(fault, cause)["culprit"], fault)

    def test_a_lock_s_holder(self):
        for fault in ("shared_lock", "file_lock"):
            with self.subTest(fault):
                self.record([sys.executable, FAULTS, fault])
                waiter, *_, holder = max(self.report()["findings"], key=lambda one: one["lost_ns"])["chain"]
                self.assertNotEqual(waiter["pid"], holder["pid"])
                self.assert_at(holder, "spin")

    def test_a_wait_that_timed_out_has_no_waker(self):
        (waiter,) = self.diagnose("timeout", "sleep")["chain"]
        self.assert_at(waiter, "timeout")

    def test_a_request(self):
        finding = self.diagnose("request", "sleep")
        self.assert_at(finding["chain"][0], "request")
        self.assertIn("background thread", finding["fix"])

    def test_a_full_pipe(self):
        finding = self.diagnose("full_pipe", "output_wait")
        self.assert_at(finding["chain"][0], "full_pipe")
        self.assertIn("Log less", finding["fix"])


@needs_stand_in
class KernelsSide(LineChecks, RecordCase):
    def test_calls_that_are_not_wrapped(self):
        self.assert_at(self.diagnose("raw_sleep", "sleep")["culprit"], "raw_sleep")
        self.assert_at(self.diagnose("raw_read", "input_wait")["chain"][0], "raw_read")

    def test_mapped_file(self):
        self.folder = BUILD / "tests"  # the folder for temporary files may be in memory
        self.addCleanup((self.folder / "data").unlink)
        if int(self.record([sys.executable, FAULTS, "mapped_file"]).stdout.split()[-1]) < 1000:
            self.skipTest("this file system reads nothing from a disk")
        finding = self.finding("file_io", 10 * MS)
        self.assert_at(finding["culprit"], "mapped_file")
        self.assertIn("page cache", finding["fix"])

    @unittest.skipIf(os.cpu_count() < 2, "one CPU")
    def test_too_few_cpus(self):
        self.record([sys.executable, FAULTS, "one_core"])
        self.assertIn("only 1 of the machine's", self.report()["findings"][0]["fix"])


if __name__ == "__main__":
    main()
