"""Real hangs and their near misses, by `gapscope record` and by `gapscope inspect`. Only the GPU is a stand-in."""
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import GAPSCOPE, PROGRAMS, PYTHONS, RECORDED, RecordCase, main, needs_pythons, needs_stand_in

SOURCES = {"python": PROGRAMS / "hangs.py", "native": PROGRAMS / "hangs.cpp"}


def python(how, interpreter=sys.executable):
    return [interpreter, SOURCES["python"], how]


def native(how):
    return [RECORDED / "hangs", how]


def marker_at(actor):
    file, _, line = (actor["location"] or ":").rpartition(":")
    return open(file).read().splitlines()[int(line) - 1].partition("LINE: ")[2] if os.path.isfile(file) else ""


class HangChecks:
    def reports_of(self, programs):
        """They all sleep, so they can run at once."""
        with ThreadPoolExecutor(5) as pool:
            return list(pool.map(self.report_of, programs))

    def hang_in(self, report):
        self.assertEqual(report["verdict"], "hung", report["standstill"] and report["standstill"]["seen"])
        self.assertEqual(sum(one["lost_ns"] for one in report["findings"]),
                         sum(device["idle_ns"] for device in report["devices"]))
        self.assertTrue(report["findings"][0]["hang"])
        return report["findings"][0]

    def assert_hangs(self, cases):
        """Each is a program, the cause, the markers of the chain's lines, and words of the finding."""
        for (program, cause, markers, words), report in zip(cases, self.reports_of(case[0] for case in cases)):
            with self.subTest(program):
                hang = self.hang_in(report)
                said = " ".join([hang["title"], *hang["evidence"], hang["fix"]])
                self.assertEqual(hang["cause"], cause, said)
                self.assertEqual([marker for marker in map(marker_at, hang["chain"]) if marker], markers, said)
                self.assertIn(words, said)
                self.assertEqual(hang["cycle_start"] is not None, cause == "deadlock")

    def test_python_locks(self, interpreter=sys.executable):
        self.assert_hangs([
            (python("lock_cycle", interpreter), "deadlock", ["transfer"] * 3, "as inferred"),
            (python("rlock_cycle", interpreter), "deadlock", ["transfer"] * 3, "holds. "),
            (python("plain_acquire", interpreter), "deadlock", ["plain_acquire"] * 2, "as inferred"),
            (python("join_under_lock", interpreter), "deadlock", ["join_under_lock"], "to end"),
            (python("missed_task_done", interpreter), "lock_wait", ["missed_task_done"], "task_done()"),
        ])

    def test_other_processes(self):
        self.assert_hangs([
            (python("inherited_lock"), "lock_wait", ["inherited_lock"], "spawn"),
            (python("full_pipe"), "deadlock", ["full_pipe"], "communicate()"),
            (python("full_queue"), "deadlock", ["full_queue"], "empty a Queue"),
            (python("dead_mount"), "file_io", ["dead_mount"], "on shard"),
            (python("stuck_worker"), "input_wait", ["loader", "stuck_worker"], "timeout"),
            (python("stopped_worker"), "process_stopped", ["loader", "stopped_worker"], "kill -CONT"),
            (python("dead_worker"), "input_wait", ["loader"], "killed by signal 9"),
        ])

    def test_native_locks(self):
        self.assert_hangs([
            (native("cycle"), "deadlock", ["cycle"] * 3, "same order"),
            (native("writer_reads_pipe"), "input_wait", ["writer_reads_pipe"], "waits for a lock that"),
            (native("forked"), "lock_wait", ["forked"], "inherited"),
        ])

    def test_endless_loops(self):
        self.assert_hangs([(python("endless_loop"), "host_compute", ["endless_loop"], "no visible progress")])
        self.assertEqual(self.hang_in(self.report_of(native("spin")))["cause"], "host_compute")

    def test_missing_rank(self):
        self.assert_hangs([(python("missing_rank"), "collective_wait", ["all_reduce", "rank"], "same order")])

    def test_near_misses(self):
        cases = [(python("event_loop_server"), "waits for requests"), (python("queue_server"), "waits for requests"),
                 (native("server"), "waits for requests"), (python("slow_exit"), "may still resume"),
                 (python("evaluation"), "is working in evaluation()"), (native("count"), "is working"),
                 (python("paced_pool"), "is working"), (python("timed_wait"), "may still resume")]
        for (program, words), report in zip(cases, self.reports_of(program for program, _ in cases)):
            with self.subTest(program):
                self.assertNotEqual(report["verdict"], "hung", report["standstill"])
                if report["devices"]:
                    self.assertIn(words, report["standstill"]["seen"])
        self.assertNotEqual(self.report_of(python("healthy"))["verdict"], "hung")


@needs_stand_in
class HangsInspected(HangChecks, RecordCase):
    def report_of(self, program):
        job = self.start_bare(program, STAND_IN="with-thread")
        time.sleep(0.4)
        report = self.inspect(job.pid, "--for", "1.5s")
        self.assertIsNone(job.poll())
        os.killpg(job.pid, signal.SIGKILL)
        return report

    @needs_pythons
    def test_each_python(self):
        for interpreter in PYTHONS:
            self.test_python_locks(interpreter)


@needs_stand_in
class HangsRecorded(HangChecks, RecordCase):
    def report_of(self, program, ending=signal.SIGTERM):
        file = self.folder / f"{program[-1]}.gapscope"
        job = self.start_bare(self.command(program, file=file))
        time.sleep(3)
        os.killpg(job.pid, ending)
        job.wait()
        subprocess.run(["flock", file, "true"], check=True)  # until the writer has finished
        return json.loads(self.run_plainly([GAPSCOPE, "analyze", "--format", "json", file]).stdout)

    def test_any_signal_leaves_the_hang_in_the_file(self):
        for ending in (signal.SIGKILL, signal.SIGINT):
            hang = self.hang_in(self.report_of(python("open_range"), ending))
            self.assertEqual(hang["culprit"]["call"], "read")
            self.assertIn("It is inside the range 'fetch shard'.", hang["evidence"])
        gate = self.run_plainly([GAPSCOPE, "analyze", "--fail-above", "100", self.folder / "open_range.gapscope"])
        self.assertEqual((gate.returncode, gate.stdout[:5]), (1, "Hung."))


if __name__ == "__main__":
    main()
