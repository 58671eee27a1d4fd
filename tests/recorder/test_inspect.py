"""`gapscope inspect` on slow jobs and on many nodes, and its manners. Hangs are in test_hangs.py."""
import copy
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from harness import (GAPSCOPE, MS, PROGRAMS, RECORDED, RecordCase, children_of, java_host, line_of, main, needs_java,
                     needs_stand_in, state_of)

FAULTS = PROGRAMS / "faults.py"
HANGS = PROGRAMS / "hangs.py"


@needs_stand_in
class SlowJobs(RecordCase):
    def test_the_line_in_whichever_process(self):
        cases = {"compute": ("host_compute", "spin"), "sleep": ("sleep", "sleep"), "gil": ("gil_wait", "spin"),
                 "collect": ("gc_pause", "collect"), "coroutine": ("sleep", "coroutine"),
                 "worker": ("input_wait", "spin"), "worker_collects": ("gc_pause", "worker_collects"),
                 "queue_of_processes": ("input_wait", "spin"), "file_lock": ("host_compute", "spin"),
                 "full_pipe": ("output_wait", "full_pipe")}
        for fault, (cause, marker) in cases.items():
            with self.subTest(fault):
                job = self.start_bare([sys.executable, FAULTS, fault], STAND_IN="with-thread", ROUNDS="1000")
                time.sleep(0.5)
                report = self.inspect(job.pid, "--for", "1.2s")
                os.killpg(job.pid, signal.SIGKILL)
                self.assertEqual((report["verdict"], report["estimated"]), ("stalled", True))
                chain = self.finding(cause, 100 * MS, report)["chain"]
                self.assertIn(f"{FAULTS}:{line_of(FAULTS, marker)}", [hop["location"] for hop in chain])

    def test_a_job_that_feeds_its_gpu_has_no_long_gaps(self):
        job = self.start_bare([sys.executable, HANGS, "healthy"], STAND_IN="with-thread")
        report = self.inspect(job.pid, "--for", "1s")
        self.assertLess(sum(one["lost_ns"] for one in report["findings"] if one["cause"] != "preempted"), 100 * MS)

    def test_every_format_and_a_saved_recording(self):
        job = self.start_bare([sys.executable, HANGS, "lock_cycle"], STAND_IN="with-thread")
        time.sleep(0.3)
        place = f"hangs.py:{line_of(HANGS, 'transfer')}".encode()
        for name in ("text", "html", "csv", "perfetto"):
            result = self.run_plainly([GAPSCOPE, "inspect", str(job.pid), "--for", "0", "--format", name, "-o", name,
                                       "--save", f"{name}.gapscope", "--fail-above", "100"])
            self.assertEqual((result.returncode, result.stderr), (1, "gapscope: failed: the job is hung\n"))
            self.assertIn(place, (self.folder / name).read_bytes(), name)
        self.assertEqual(self.run_plainly([GAPSCOPE, "analyze", "text.gapscope"]).stdout,
                         (self.folder / "text").read_text())

    @needs_java
    def test_java_gets_native_stacks(self):
        (self.folder / "Stuck.java").write_text('class Stuck { public static void main(String[] a) throws Exception {'
                                                'System.out.println("ready"); new Object() {{ synchronized (this) {'
                                                'wait(); } }}; } }')
        report = self.inspect(self.start_bare([java_host()[0], "Stuck.java"]).pid, "--for", "1.5s")
        self.assertIn("libjvm.so", str(report["standstill"]["threads"]))


@needs_stand_in
class ManyNodes(RecordCase):
    def inspect_nodes(self, odd_rank, ranks=3, world_size=3):
        """Each rank stands for a node."""
        jobs = [self.start_bare([sys.executable, HANGS, "rank"], STAND_IN="with-thread", RANK=str(rank),
                                WORLD_SIZE=str(world_size), ODD_RANK=str(odd_rank)) for rank in range(ranks)]
        for job in jobs:
            self.run_plainly([GAPSCOPE, "inspect", str(job.pid), "--for", "1.2s", "-o", "nodes/"])
            os.killpg(job.pid, signal.SIGKILL)
        return sorted((self.folder / "nodes").iterdir())

    def merged(self, *options):
        return self.run_plainly([GAPSCOPE, "analyze", "nodes", *options]).stdout

    def test_the_odd_rank_is_named_among_1024(self):
        reports = [json.loads(file.read_text()) for file in self.inspect_nodes(odd_rank=1)]
        self.assertIn("ranks 0 and 2 wait, while rank 1 is elsewhere", self.merged())
        hang = json.loads(self.merged("--format", "json"))["findings"][0]
        self.assertEqual((hang["cause"], hang["culprit"]["function"]), ("collective_wait", "rank"))

        by_rank = {report["devices"][0]["rank"]: report for report in reports}
        shutil.rmtree(self.folder / "nodes")
        (self.folder / "nodes").mkdir()
        for rank in range(1024):
            report = copy.deepcopy(by_rank[1 if rank == 700 else 0])
            report["world_size"], report["devices"][0]["rank"] = 1024, rank
            report["standstill"]["ranks"][0]["ranks"] = [rank]
            (self.folder / f"nodes/{rank}.json").write_text(json.dumps(report))
        text = self.merged()
        self.assertIn("ranks 0-699 and 701-1023 wait, while rank 700 is elsewhere", " ".join(text.split()))
        self.assertLess(text.count("\n"), 24)

    def test_a_rank_that_is_gone_is_named(self):
        self.inspect_nodes(odd_rank=9, ranks=2)
        self.assertIn("rank 2 is in none of the reports", self.merged())

    @unittest.skipUnless(shutil.which("mpirun"), "no mpirun")
    def test_a_launcher_s_tasks_write_one_report_a_node(self):
        self.start_bare([sys.executable, HANGS, "missing_rank"], STAND_IN="with-thread")
        time.sleep(0.5)
        self.run_plainly(["mpirun", "-n", "3", GAPSCOPE, "inspect", "--for", "1.2s", "-o", "nodes/"],
                         OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                         OMPI_MCA_rmaps_base_oversubscribe="1")
        self.assertEqual(len(list((self.folder / "nodes").iterdir())), 1)
        self.assertIn("which rank 1 has not entered", " ".join(self.merged().split()))


class Targets(RecordCase):
    def assert_refused(self, words, *arguments, program=(GAPSCOPE,)):
        result = self.run_plainly([*program, "inspect", *map(str, arguments)])
        self.assertEqual((result.returncode, result.stderr.count("\n")), (2, 1), result.stderr)
        self.assertRegex(result.stderr, words)

    def test_what_is_no_process(self):
        self.assert_refused("there is no process 4194305", 4194305)
        self.assert_refused("is not a process id", "train.py")
        self.assert_refused("no process of yours uses a GPU")
        with subprocess.Popen(["true"]) as zombie:
            os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
            self.assert_refused("has ended", zombie.pid)

    def test_a_job_that_ends_meanwhile(self):
        report = self.inspect(self.start_bare(["sh", "-c", "echo ready; sleep 0.5"]).pid, "--for", "60s")
        self.assert_warns("ended while", report)
        self.assertNotEqual(report["verdict"], "hung")

    @needs_stand_in
    def test_with_no_pid_it_takes_the_one_gpu_job(self):
        first = self.start_bare([sys.executable, HANGS, "slow_exit"], STAND_IN="with-thread")
        self.assertEqual(self.inspect("--for", "0")["trace"], f"process {first.pid}")
        second = self.start_bare([sys.executable, HANGS, "slow_exit"], STAND_IN="with-thread")
        self.assert_refused(rf"2 GPU jobs here.*\b{second.pid} \(python")

    def test_where_ptrace_is_denied(self):
        self.launcher = [RECORDED / "deny_perf", "--and-ptrace"]
        report = self.inspect(self.start_bare([sys.executable, HANGS, "full_pipe"]).pid, "--for", "1.2s")
        self.assert_warns("sudo gapscope inspect", report)
        self.assertEqual(report["findings"][0]["chain"][0]["call"], "waitpid")

    @unittest.skipUnless(os.getuid() == 0, "not root, so all the other tests run as an ordinary user")
    def test_as_an_ordinary_user(self):
        self.folder.chmod(0o777)
        gapscope, hangs = (shutil.copy(program, self.folder) for program in (GAPSCOPE, HANGS))
        as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        job = self.start_bare([*as_nobody, "env", "-i", "/usr/bin/python3", hangs, "lock_cycle"])
        text = self.run_plainly([*as_nobody, gapscope, "inspect", str(job.pid), "--for", "1.5s"]).stdout
        self.assertRegex(text, r"(?s)^Hung.*with target.lock|ptrace_scope")
        self.assert_refused("belongs to another user", os.getpid(), program=[*as_nobody, gapscope])

    def test_in_a_container_s_own_namespace(self):
        unshare = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
        if subprocess.run([*unshare, "true"], stderr=subprocess.DEVNULL).returncode != 0:
            self.skipTest("namespaces are denied here")
        for program in ([sys.executable, HANGS, "lock_cycle"], [RECORDED / "hangs", "cycle"]):
            (inner,) = children_of(self.start_bare([*unshare, *program]).pid).values()
            time.sleep(0.3)
            self.assertEqual(self.inspect(inner, "--for", "1s")["findings"][0]["cause"], "deadlock")


class InspectManners(RecordCase):
    def test_no_thread_stays_stopped_when_it_is_killed(self):
        job = self.start_bare([RECORDED / "hangs", "count"])
        for attempt in range(30):
            with subprocess.Popen([GAPSCOPE, "inspect", str(job.pid)], stdout=subprocess.DEVNULL) as inspector:
                deadline = time.monotonic() + 0.2
                while state_of(job.pid) != "t" and time.monotonic() < deadline:
                    pass
                inspector.kill()
            self.assertEqual(state_of(job.pid), "R", attempt)
            self.assertIn("TracerPid:\t0", Path(f"/proc/{job.pid}/status").read_text())

    def test_no_signal_is_lost_and_no_sleep_is_cut_short(self):
        job = self.start_bare([RECORDED / "hangs", "signals"])
        self.inspect(job.pid, "--for", "1.5s")
        self.assertEqual(job.wait(), 0)

    def test_scrambled_memory_gives_no_crash_and_no_invented_line(self):
        program = PROGRAMS / "scrambled.py"
        job = self.start_bare([sys.executable, program])
        report = self.inspect(job.pid, "--for", "1.5s")
        self.assertIsNone(job.poll())
        lines = {int(line) for line in re.findall(r"scrambled\.py:(\d+)", json.dumps(report))}
        self.assertLessEqual(lines, {10, 11, 29, 30, 31})

    def test_it_reports_no_arguments_and_no_environment(self):
        job = self.start_bare([sys.executable, HANGS, "lock_cycle", "secret-argument"], TOKEN="secret-variable")
        self.assertNotIn("secret", json.dumps(self.inspect(job.pid, "--for", "1s")))


if __name__ == "__main__":
    main()
