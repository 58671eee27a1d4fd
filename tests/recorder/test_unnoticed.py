"""What a program, and those who talk to it, must not notice of `gapscope record`."""
import fcntl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import GAPSCOPE, RECORDED, STAND_IN, RecordCase, main, needs_stand_in, wait_until

FRAGILE = RECORDED / "fragile"


class Unnoticed(RecordCase):
    def test_fragile_programs(self):
        for how in ("seccomp", "thread", "handler", "dlerror", "next"):
            with self.subTest(how):
                self.assertEqual(self.run_plainly([FRAGILE, how]).stdout, "ok\n")
                self.assertEqual(self.record([FRAGILE, how]).stdout, "ok\n")

    def test_a_reader_gets_end_of_file_when_the_program_closes_its_stream(self):
        job = self.start(["sh", "-c", "echo question; exec >&- 2>&-; read answer; exit $answer"], ["-q"])
        self.assertEqual((job.stdout.read(), job.stderr.read()), ("question\n", ""))
        job.stdin.write("7\n")
        job.stdin.close()
        self.assertEqual(job.wait(), 7)

    def test_an_inherited_lock_is_released(self):
        def is_free():
            try:
                return fcntl.flock(again, fcntl.LOCK_EX | fcntl.LOCK_NB) is None
            except BlockingIOError:
                return False

        with open(self.folder / "lock", "w") as held, open(self.folder / "lock") as again:
            fcntl.flock(held, fcntl.LOCK_EX)
            program = [sys.executable, "-c", f"import os; os.close({held.fileno()}); input()"]
            command = self.command(program, ["-q"])
            with subprocess.Popen(command, pass_fds=[held.fileno()], stdin=subprocess.PIPE) as job:
                held.close()
                wait_until(is_free)
                job.communicate(b"\n")

    def test_recordings_that_start_together_all_run(self):
        with ThreadPoolExecutor(8) as pool:
            said = list(pool.map(lambda _: self.run_plainly([GAPSCOPE, "record", "echo", "ran"]).stdout, range(48)))
        self.assertEqual((said, len(list(self.folder.glob("*.gapscope")))), (["ran\n"] * 48, 48))

    def test_the_nearest_launcher_gives_the_rank(self):
        for outer, inner, rank in (("RANK=0", "OMPI_COMM_WORLD_RANK=3", 3), ("OMPI_COMM_WORLD_RANK=3", "RANK=5", 5)):
            self.run_plainly(["env", outer, "sh", "-c", f"{inner} {GAPSCOPE} record -o job/ true; true"])
            self.assertTrue((self.folder / f"job/true.rank{rank}.gapscope").exists())

    def test_a_full_disk_is_not_taken_for_static_linking(self):
        said = self.run_plainly(self.command(["true"], file="/dev/full")).stderr
        self.assertIn("No space left", said)
        self.assertNotIn("statically", said)

    @needs_stand_in
    def test_thousands_of_idle_threads_leave_room_for_gpu_work(self):
        self.record([FRAGILE, "idle", "2200", "100"])
        self.assertGreater(self.report()["devices"][0]["busy_ns"], 95_000_000)

    @needs_stand_in
    def test_a_profiler_that_finds_cupti_by_dlsym_gets_it(self):
        program = (f"from ctypes import *; gpu = CDLL('{STAND_IN}'); gpu.gpu_step(100); "
                   "print(gpu.cuptiSubscribe(byref(c_void_p()), None, None))")
        self.assertEqual(self.record([sys.executable, "-c", program]).stdout, "0\n")
        self.assert_warns("its own profiler")


if __name__ == "__main__":
    main()
