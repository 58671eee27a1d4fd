"""The scenarios' variants and the programs around them, with no GPU. usage: test_tools.py BIN [TEST...]"""
import json
import lzma
import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from check_diagnosis import DATA, EXPECTED, PROJECT, RUN_SCENARIOS, analyze, analyze_stored, observations, share_lost

BIN = Path(sys.argv.pop(1))


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""})


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(suffix=" a?b%c")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def unpack(self, name):
        trace = self.folder / f"{name}.sqlite"
        trace.write_bytes(lzma.decompress((DATA / f"{name}.sqlite.xz").read_bytes()))
        return trace

    def assert_refused(self, done, cause):
        self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (2, "", 1), done.stderr)
        self.assertIn(cause, done.stderr)


class Variants(Case):
    def test_collections_by_count_follow_the_steps(self):
        finding = analyze_stored(BIN, "gc-pause-trigger-count")["findings"][0]
        self.assertEqual((finding["cause"], finding["cadence"]["every_steps"]), ("gc_pause", 150))

    def test_short_pauses_leave_no_gaps(self):
        self.assertLess(share_lost(analyze_stored(BIN, "gc-pause-short-pauses"), "gc_pause"), 0.001)

    def test_why_waits_spin(self):
        for variant, reason in {"event-flags": "plain_event", "poll": "polling", "late-flags": "set_late"}.items():
            spin = observations(analyze_stored(BIN, f"sync-wait-{variant}"))["spin_wait"]
            self.assertEqual(spin["figures"]["reason"], reason)

    def test_only_blocking_launches_are_launch_blocking(self):
        self.assertIn("launch_blocking", observations(analyze_stored(BIN, "sync-wait-launch-blocking")))
        self.assertNotIn("launch_blocking", observations(analyze_stored(BIN, "launch-bound")))

    def test_atomics_without_counters_are_only_a_slow_kernel(self):
        found = observations(analyze(BIN, self.unpack("atomics")))
        self.assertNotIn("atomic_contention", found)
        self.assertTrue(found["kernel_bound"]["headline"])

    def test_writing_to_disk_did_not_slow_the_copies(self):
        self.assertNotIn("slowed_by_host", observations(analyze_stored(BIN, "file-flush")))


class Commands(Case):
    def test_probe_without_a_gpu_gives_the_host_and_feeds_analyze(self):
        probe = self.folder / "probe.json"
        done = run(BIN / "gapscope", "probe", "--folder", self.folder, "--format=json", "-o", probe)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        saved = json.loads(probe.read_text())
        self.assertGreater(saved["measurements"]["fsync_ns"]["median"], 0)
        self.assertEqual(saved["skipped"][0]["what"], "GPU")
        report = analyze(BIN, self.unpack("gather"), "--machine", probe)
        self.assertEqual(report["machine"]["tick_ns"], saved["machine"]["tick_ns"])

    def test_side_files_are_never_overwritten(self):
        for option, name in {"--machine": "probe.json", "--ncu": "atomics.csv"}.items():
            file = self.folder / name
            file.write_bytes((DATA / name).read_bytes())
            done = run(BIN / "gapscope", "analyze", self.unpack("atomics"), option, file, "--format=json", "-o", file)
            self.assert_refused(done, "is also an input")


@unittest.skipUnless((BIN / "gapscope-scenario").exists(), "built without CUDA")
class Scenarios(Case):
    program = BIN / "gapscope-scenario"

    def test_every_scenario_is_listed_and_has_help(self):
        self.assertEqual([line.split()[0] for line in run(self.program, "--list").stdout.splitlines()], list(EXPECTED))
        for name in EXPECTED:
            self.assertIn("(--fixed)", run(self.program, name, "--help").stdout)

    def test_every_variant_is_good_usage_and_needs_a_gpu(self):
        lines = (PROJECT / "scenarios/variants.txt").read_text().splitlines()[1:]
        for line in lines + [f"{name} --fixed" for name in EXPECTED]:
            self.assert_refused(run(self.program, *line.split()), "no GPU to run on")

    def test_bad_usage_names_the_cause(self):
        for line, cause in {"nothing": "no scenario", "gather --indices 1e3": "whole number", "gather 5": "positional",
                            "gather --indices 0": "from 1 to", "gather --variant x": "one of random-sync",
                            "gather --seconds nan": "above 0",
                            "gather --fixed --variant sorted-sync": "it or"}.items():
            self.assert_refused(run(self.program, *line.split()), cause)

    def test_the_suite_makes_nothing_without_a_gpu_and_spares_a_used_folder(self):
        self.assert_refused(run(RUN_SCENARIOS, "--bin", BIN, self.folder / "new"), "no GPU")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.unpack("gather")
        self.assert_refused(run(RUN_SCENARIOS, "--bin", BIN, self.folder), "not empty")


class Suite(Case):
    """run-scenarios around stand-ins, which give the stored traces and counters."""

    def setUp(self):
        super().setUp()
        self.bin, self.results = self.folder / "bin", self.folder / "results"
        self.bin.mkdir()
        for name in ("gapscope", "gapscope-scenario", "nsys", "ncu"):
            (self.bin / name).symlink_to(PROJECT / "tests/scenarios/stand_in.py")

    def run_suite(self, *arguments):
        return run("env", f"PATH={self.bin}:{os.environ['PATH']}", f"REAL_GAPSCOPE={BIN}/gapscope",
                   RUN_SCENARIOS, "--bin", self.bin, self.results, *arguments)

    def test_reports_come_from_nsys_and_the_proposed_ncu_command(self):
        done = self.run_suite("atomics")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual({file.name for file in self.results.iterdir()},
                         {"probe.json", "atomics.json", "atomics-fixed.json", "figures", "traces"})
        report = json.loads((self.results / "atomics.json").read_text())
        self.assertIn("atomic_contention", observations(report))
        self.assertIn("tick_ns", report["machine"])

    def test_the_recorder_serves_too_and_a_failed_run_does_not_stop_the_rest(self):
        done = self.run_suite("--recorder", "broken", "gather")
        self.assertEqual(done.returncode, 1)
        self.assertIn("broken: wrong result", done.stderr)
        self.assertRegex(done.stdout, "gather .* sync_roundtrip")


class StripTrace(Case):
    script = PROJECT / "scripts/strip-trace"

    def test_private_text_goes_and_the_findings_stay(self):
        source, target = self.unpack("gc-pause"), self.folder / "small.sqlite"
        with closing(sqlite3.connect(source)) as database:
            database.executescript(r"""
                INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'KEY=private');
                INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'private');
                CREATE TABLE PROCESSES AS SELECT 'private' AS name;
                INSERT INTO StringIds VALUES (900001, 'private output'), (900002, 'private-daemon');
                INSERT INTO ThreadNames (nameId, globalTid) VALUES (900002, 1);
                INSERT INTO DIAGNOSTIC_EVENT (severity, text) VALUES (2, 'see "C:\private\log" or /home/private/log');
                UPDATE StringIds SET value = '/home/my private/lib' || value WHERE value LIKE '/%';""")
        before = source.read_bytes()
        self.assertEqual(run(self.script, source, target).returncode, 0)
        self.assertNotIn(b"private", target.read_bytes())
        without_folders = json.dumps(analyze(BIN, source)["findings"]).replace("/home/my private/lib", "")
        self.assertEqual(analyze(BIN, target)["findings"], json.loads(without_folders))
        self.assertEqual(source.read_bytes(), before)

    def test_bad_input_leaves_no_file(self):
        self.assert_refused(run(self.script, DATA / "probe.json", self.folder / "out"), "not a database")
        self.assert_refused(run(self.script, self.folder / "absent", self.folder / "out"), "No such file")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
