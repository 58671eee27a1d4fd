"""`gapscope watch`, and the parts of `record` that switch CUPTI. Only the GPU is a stand-in."""
import json
import os
import shutil
import subprocess
import sys
import unittest

from harness import (BUILD, GAPSCOPE, MS, PROGRAMS, RECORDED, STAND_IN, RecordCase, line_of, main, needs_stand_in,
                     wait_until)

WATCHED = PROGRAMS / "watched.py"
PROMTOOL = shutil.which("promtool", path=f"{BUILD}/promtool/usr/bin:{os.environ['PATH']}")


def driving(code):
    start = (f"import ctypes, time\ngpu = ctypes.CDLL('{STAND_IN}')\n"
             "def steps(count):\n    for _ in range(count): gpu.gpu_step(1000)\n    print(gpu.gpu_has_cupti())\n")
    return [sys.executable, "-c", start + code]


class Watching:
    def command(self, program, options=(), file=None):
        outputs = ["-o", "found", "--metrics", "job.prom"]
        return [*self.launcher, GAPSCOPE, "watch", *outputs, "--cupti", STAND_IN, *options, "--", *program]

    def watch(self, how, seconds=2.5, options=(), **variables):
        return self.record([sys.executable, WATCHED, how, str(seconds)], options, **variables).stderr

    def saved(self, kind):
        findings = []
        for file in self.folder.glob(f"found/*-{kind}.json"):
            self.assertEqual(self.run_plainly([GAPSCOPE, "analyze", file.with_suffix(".gapscope")]).returncode, 0)
            findings += json.loads(file.read_text())["findings"]
        return findings

    def metrics(self):
        lines = (self.folder / "job.prom").read_text().splitlines()
        return {line.split("{")[0] + line.partition('cause="')[2].split('"')[0]: float(line.split()[-1])
                for line in lines if not line.startswith("#")}


@needs_stand_in
class WatchSpeaks(Watching, RecordCase):
    def test_a_stall_gets_its_line(self):
        self.assertIn(f"watched.py:{line_of(WATCHED, 'sleep')} │ time.sleep(2)", self.watch("sleep"))
        self.assertEqual(self.saved("stall")[0]["cause"], "sleep")
        self.assertAlmostEqual(self.metrics()["gapscope_lost_seconds_totalsleep"], 2, delta=0.5)

    @unittest.skipUnless(PROMTOOL, "no promtool: see scripts/setup-promtool")
    def test_prometheus_accepts_the_metrics(self):
        program = self.folder / 'a "quoted" \\ name'
        program.symlink_to(sys.executable)
        self.record([program, WATCHED, "healthy", "0.3"], RANK="3")
        metrics, = self.folder.glob("job*.prom")
        self.assertIn(b'rank="3"', metrics.read_bytes())
        subprocess.run([PROMTOOL, "check", "metrics"], input=metrics.read_bytes(), check=True)

    @unittest.skipUnless(shutil.which("mpirun"), "no Open MPI")
    def test_each_rank_under_mpirun_has_its_own_files(self):
        self.launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
        said = self.watch("sleep", OMPI_MCA_plm="isolated", OMPI_MCA_oob_tcp_if_include="lo")
        self.assertEqual(said.count("│ time.sleep(2)"), 2, said)
        self.assertEqual(len(list(self.folder.glob("found/*-stall.rank?.json"))), 2)
        self.assertEqual(sorted(file.name for file in self.folder.glob("*.prom")), ["job.rank0.prom", "job.rank1.prom"])

    def test_a_collection_is_remembered(self):
        self.watch("collection")
        self.assertEqual(self.saved("stall")[0]["cause"], "gc_pause")

    def test_a_hang_is_reported_and_the_job_left_running(self):
        job = self.start([sys.executable, WATCHED, "hang", "0.2"], ["--hang-after", "3s"], STAND_IN="with-thread")
        self.assertIn("Hung", job.stderr.readline())
        wait_until(lambda: self.metrics()["gapscope_hung"] == 1)
        self.assertTrue(self.saved("hang")[0]["culprit"]["location"].endswith(f":{line_of(WATCHED, 'hang')}"))
        self.assertEqual(self.inspect(job.pid, "--for", "1.5s")["verdict"], "hung")
        self.assertIsNone(job.poll())

    def test_an_idle_server_is_no_news(self):
        said = self.watch("server", options=["--hang-after", "3s"], IDLE_SECONDS="4", STAND_IN="with-thread")
        self.assertEqual([line.split(" for ")[0] for line in said.splitlines()], ["gapscope: Watched"])
        self.assertIn("It waited for requests", said)
        self.assertNotIn("input_wait", said)
        self.assertFalse((self.folder / "found").exists())


@needs_stand_in
class WatchBursts(Watching, RecordCase):
    def test_a_burst_finds_the_line(self):
        self.watch("slowdown", 0, ["--every", "1s", "--burst", "500ms"], SLOW_SECONDS="5")
        culprits = [one["culprit"] or {} for one in self.saved("idle") if one["cause"] == "host_compute"]
        self.assertEqual(culprits[0]["function"], "tokenise")
        self.assertGreater(self.metrics()["gapscope_step_seconds"], 0.01)

    def test_inspect_takes_a_burst(self):
        job = self.start([sys.executable, WATCHED, "healthy", "0.2"], MORE_SECONDS="100")
        job.stdout.readline()
        report = self.inspect(job.pid, "--for", "500ms")
        self.assertFalse(report["estimated"])
        self.assertGreater(report["devices"][0]["busy_ns"], 100 * MS)

    def test_bursts_end_at_their_limit(self):
        job = self.start(driving("while True: steps(10)"), ["--every=300ms", "--burst=100ms", "--max-bursts=2"])
        self.assertIn("--max-bursts", job.stderr.readline())
        job.kill()
        self.assertRegex("".join(job.stdout.read().split()), "^0*1+0+1+0+$")

    def test_cupti_is_left_alone_where_switching_it_is_unsafe(self):
        graph = "gpu.gpu_call(b'cuStreamBeginCapture'); gpu.gpu_call(b'cuStreamEndCapture'); "
        for variable, code, why in (("graphs-12.4", "", "CUDA 13"), ("resident", "", "was never idle"),
                                    ("", graph, "CUDA graphs")):
            with self.subTest(why):
                program = driving(f"steps(1); {code}\nwhile True: steps(10)")
                job = self.start(program, ["--every", "10ms"], STAND_IN=variable)
                self.assertIn(why, job.stderr.readline())
                job.kill()
                self.assertNotIn("1", job.stdout.read())


@needs_stand_in
class Ranges(RecordCase):
    def assert_steps(self, count):
        self.assertAlmostEqual(self.report()["devices"][0]["busy_ns"], count * MS, delta=1.5 * MS)

    def test_steps(self):
        said = self.record(driving("steps(20); steps(20); steps(600)"), ["--steps", "20:40"])
        self.assertEqual(said.stdout.split(), ["0", "1", "0"])
        self.assertIn("begins at step 20", said.stderr)
        self.assert_steps(20)

    def test_capture_range(self):
        program = driving("steps(9); gpu.gpu_call(b'cuProfilerStart'); steps(30); "
                          "gpu.gpu_call(b'cuProfilerStop'); steps(600)")
        self.assertEqual(self.record(program, ["--capture-range"]).stdout.split(), ["0", "1", "0"])
        self.assert_steps(30)
        self.assertIn("add --capture-range", self.record(program).stderr)

    def test_cupti_leaves_after_the_duration(self):
        said = self.record(driving("steps(20); steps(1200)"), ["--duration", "500ms"])
        self.assertEqual(said.stdout.split(), ["1", "0"])

    def test_locks_are_called_directly_outside_the_range(self):
        relocations = subprocess.check_output(["readelf", "--relocs", "--wide", STAND_IN], text=True).splitlines()
        offset = next(line.split()[0] for line in relocations if "JUMP_SLOT" in line and " pthread_mutex_lock" in line)
        said = self.record(driving(f"""
slot = ctypes.c_void_p.from_address(ctypes.c_size_t.from_address(gpu._handle).value + 0x{offset})
direct = ctypes.cast(ctypes.CDLL("libc.so.6").pthread_mutex_lock, ctypes.c_void_p).value
for count, call in ((200, b"cuProfilerStart"), (30, b"cuProfilerStop"), (600, b"cuProfilerStop")):
    steps(count)
    print(slot.value == direct)
    gpu.gpu_call(call)
"""), ["--capture-range"])
        self.assertEqual(said.stdout.split()[1::2], ["True", "False", "True"])

    def test_a_late_range_still_sees_who_holds_a_lock(self):
        self.record([RECORDED / "stalls", "mutex"], ["--steps", "60:100"])
        self.assertEqual(self.finding("file_io")["chain"][0]["call"], "pthread_mutex_lock")

    def test_an_old_cupti_stays_attached_and_records_the_same(self):
        said = self.record(driving("steps(20); steps(20); steps(50)"), ["--steps", "20:40"], STAND_IN="cuda-12.1")
        self.assertEqual(said.stdout.split(), ["1", "1", "1"])
        self.assert_steps(20)

    def test_a_range_that_never_comes(self):
        self.assertIn("did not call cudaProfilerStart", self.record(driving("steps(9)"), ["--capture-range"]).stderr)

    def test_newer_and_older_cuptis(self):
        self.record(driving("steps(30)"), STAND_IN="newer")
        self.assert_steps(30)
        self.assertIn("older than CUDA 12.0", self.record(driving("steps(3)"), STAND_IN="cuda-11.7").stderr)


if __name__ == "__main__":
    main()
