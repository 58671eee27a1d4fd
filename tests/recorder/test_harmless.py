"""Whatever happens to the recording, the program must behave as it does alone."""
import json
import os
import platform
import resource
import shutil
import signal
import sys
import time
import unittest

from harness import BUILD, GAPSCOPE, MS, RECORDED, RecordCase, children_of, main, needs_stand_in, state_of, wait_until

WAITS_FOR_INPUT = ["sh", "-c", "echo ready; read line; echo $line; exit 7"]

# Its owner dies, and the next one unlocks it without making it consistent.
LOCKS_A_LOST_MUTEX = """
import ctypes, threading
libc = ctypes.CDLL(None)
robust, mutex = ctypes.create_string_buffer(64), ctypes.create_string_buffer(64)
libc.pthread_mutexattr_init(robust), libc.pthread_mutexattr_setrobust(robust, 1), libc.pthread_mutex_init(mutex, robust)
owner = threading.Thread(target=libc.pthread_mutex_lock, args=[mutex])
owner.start(), owner.join()
print(libc.pthread_mutex_lock(mutex), libc.pthread_mutex_unlock(mutex))
print(libc.pthread_mutex_lock(mutex), libc.pthread_mutex_lock(mutex))
"""

# As coroutine libraries do, it jumps to a function with a return address at which there is no code.
SLEEPS_IN_A_COROUTINE = """
import ctypes, mmap, os, time
code = mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
code.write(bytes.fromhex("48b8 addeaddeaddeadde 48890424 ffe7"))  # mov rax, 0xdead...; mov [rsp], rax; jmp rdi
Body = ctypes.CFUNCTYPE(None)
enter = ctypes.CFUNCTYPE(None, Body)(ctypes.addressof(ctypes.c_char.from_buffer(code)))
enter(Body(lambda: (time.sleep(0.01), os._exit(3))))
"""


# The last ones begin after others have ended, with nothing to order them that ThreadSanitizer could see.
STARTS_THREADS = """
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
void* nap(void* number) { usleep(200); if ((long)number % 2) pthread_exit(number); return number; }
int main() {
  pthread_t threads[300];
  long sum = 0;
  for (long i = 0; i < 300; ++i) pthread_create(threads + i, 0, nap, (void*)i), usleep(i < 280 ? 0 : 5000);
  for (long i = 0; i < 300; ++i) { void* result; pthread_join(threads[i], &result); sum += (long)result; }
  printf("%ld\\n", sum);
}
"""


class Manners(RecordCase):
    def assert_same_as_alone(self, program, before=()):
        alone = self.run_plainly([*before, *program])
        recorded = self.run_plainly([*before, *self.command(program, ["--quiet"])])
        self.assertEqual((recorded.returncode, recorded.stdout, recorded.stderr),
                         (alone.returncode, alone.stdout, alone.stderr))
        self.assertNotIn("damaged", " ".join(self.report()["warnings"]))
        return alone

    def test_output_errno_signals_fork_and_exec(self):
        self.assertEqual(self.assert_same_as_alone([RECORDED / "manners"]).returncode, 42)

    def test_inherited_signal_state(self):
        self.assert_same_as_alone([RECORDED / "manners"], ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"])

    def test_closed_standard_streams(self):
        self.assert_same_as_alone([RECORDED / "manners"], ["sh", "-c", 'exec "$@" <&- 2>&-', "sh"])

    def test_robust_mutex_past_recovery(self):
        self.assertEqual(self.assert_same_as_alone([sys.executable, "-c", LOCKS_A_LOST_MUTEX]).returncode, 0)

    @unittest.skipUnless(platform.machine() == "x86_64", "the coroutine is entered by machine code")
    def test_stack_that_ends_in_a_made_up_address(self):
        self.assertEqual(self.assert_same_as_alone([sys.executable, "-c", SLEEPS_IN_A_COROUTINE]).returncode, 3)

    def test_a_library_that_interposes_too_is_not_passed_over(self):
        (self.folder / "other.c").write_text('#include <stdio.h>\nint pthread_cond_signal() { return puts("seen"); }')
        (self.folder / "main.c").write_text("int pthread_cond_signal();\n"
                                            "int main() { static long c[8]; pthread_cond_signal(c); }")
        self.run_plainly(["sh", "-c", "cc -shared -fPIC other.c -o other.so && cc main.c ./other.so"])
        self.assertEqual(self.assert_same_as_alone(["./a.out"]).stdout, "seen\n")

    def test_threads_with_and_without_thread_sanitizer(self):
        (self.folder / "main.c").write_text(STARTS_THREADS)
        for flag in ("-O1", "-fsanitize=thread"):
            self.run_plainly(["cc", "-pthread", flag, "main.c"])
            program = ["setarch", "--addr-no-randomize", "./a.out"]
            if self.run_plainly(program).returncode != 0:
                self.skipTest("ThreadSanitizer does not run here")
            self.assertEqual(self.assert_same_as_alone(program).stdout, "44850\n")

    def test_death_by_signal(self):
        for name in ("TERM", "KILL", "SEGV", "PIPE"):
            self.assertLess(self.assert_same_as_alone(["sh", "-c", f"ulimit -c 0; kill -{name} $$"]).returncode, 0)

    def test_arguments_pass_as_they_are(self):
        self.assert_same_as_alone(["printf", "[%s]", "--help", "", "--", "-o", "a b"])

    def test_users_own_hooks_stay(self):
        result = self.record(["sh", "-c", "echo $LD_PRELOAD $CUDA_INJECTION64_PATH $CORECLR_PROFILER"],
                             LD_PRELOAD="libm.so.6", CUDA_INJECTION64_PATH="/other.so", CORECLR_ENABLE_PROFILING="1",
                             CORECLR_PROFILER="{other}")
        self.assertRegex(result.stdout, r"^libm.so.6:\S+preload.so /other.so {other}$")
        self.assertIn("another profiler", result.stderr)

    def test_a_profiler_hands_none_of_our_libraries_on(self):
        (self.folder / "ncu").symlink_to(shutil.which("sh"))
        show = "echo [$LD_PRELOAD] [${CUDA_INJECTION64_PATH-unset}]"
        result = self.record(["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD libc.so.6" ./ncu -c "$0"', show],
                             LD_PRELOAD="libm.so.6")
        self.assertEqual(result.stdout, "[libm.so.6:libc.so.6] [unset]\n")
        self.assertIn("left to that profiler", result.stderr)

    @unittest.skipUnless(shutil.which("nsys"), "no nsys")
    def test_a_program_that_nsys_starts(self):
        self.record(["nsys", "profile", "-t", "osrt", RECORDED / "stalls", "semaphore"])

    def test_environment_is_not_kept(self):
        self.record(["true"], SECRET_TOKEN="hunter2", CUDA_LAUNCH_BLOCKING="1")
        report = self.report()
        self.assertEqual(report["machine"]["env_CUDA_LAUNCH_BLOCKING"], "1")
        self.assertNotIn("hunter2", json.dumps(report))

    def test_program_that_outlives_the_recording(self):
        self.record(["sh", "-c", "(sleep 0.5; sh -c 'sleep 0.01; echo fine' >late 2>&1) >/dev/null 2>&1 &"])
        wait_until(lambda: (self.folder / "late").exists() and (self.folder / "late").read_text())
        self.assertEqual((self.folder / "late").read_text(), "fine\n")

    def test_installed_under_a_path_with_a_space(self):
        home = self.folder / "my tools"
        shutil.copytree(BUILD / "lib/gapscope", home / "lib/gapscope")
        (home / "bin").mkdir()
        shutil.copy(GAPSCOPE, home / "bin")
        result = self.run_plainly([home / "bin/gapscope", "record", "--", "cat", "/proc/self/maps"])
        self.assertIn(f"{home}/lib/gapscope/libgapscope_preload.so", result.stdout)

    def test_probes_need_only_libc(self):
        for library in (BUILD / "lib/gapscope").glob("libgapscope_*.so"):
            if library.name == "libgapscope_probe_gpu.so":  # loaded by gapscope itself, never by a recorded program
                continue
            lines = self.run_plainly(["readelf", "-d", library]).stdout.splitlines()
            needed = [line for line in lines if "NEEDED" in line]
            self.assertTrue(needed, library)
            self.assertEqual([line for line in needed if "libc.so" not in line and "ld-linux" not in line], [])


class Signals(RecordCase):
    def test_each_arrives_exactly_once(self):
        process = self.start([RECORDED / "manners", "signals"])
        process.stdout.readline()
        for send in (os.kill, os.killpg, os.kill, os.killpg, os.killpg):
            send(process.pid, signal.SIGRTMIN)
            time.sleep(0.1)
        process.send_signal(signal.SIGRTMIN + 1)
        self.assertEqual(process.wait(30), 5)

    def test_interrupt_leaves_a_whole_recording(self):
        process = self.start(WAITS_FOR_INPUT)
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(30), -signal.SIGINT)
        self.assertNotIn("is incomplete", " ".join(self.report()["warnings"]))

    def start_job(self):
        # A group whose parent is outside its session is an orphan, and the kernel does not stop those.
        self.launcher = [sys.executable, "-c", "import os, sys\nif os.fork() == 0: os.setpgid(0, 0); "
                         "os.execv(sys.argv[1], sys.argv[1:])\nsys.exit(os.wait()[1] >> 8)"]
        shell = self.start(WAITS_FOR_INPUT)
        shell.stdout.readline()
        job = children_of(shell.pid)["gapscope"]
        return shell, job, children_of(job)["sh"]

    def test_of_a_stop_and_a_continue_in_quick_succession_the_later_holds(self):
        shell, job, program = self.start_job()

        def send(signals, state, pause):
            for one in signals:
                os.killpg(job, one)
                for _ in range(pause):
                    os.sched_yield()
            time.sleep(0.002)
            wait_until(lambda: state_of(job) == state_of(program) == state, 10)

        for turn in range(30):
            send([signal.SIGTSTP, signal.SIGCONT], "S", turn % 7)
            send([signal.SIGTSTP], "T", 0)
            send([signal.SIGCONT, signal.SIGTSTP], "T", turn % 7)
            send([signal.SIGCONT], "S", 0)
        self.assertEqual(shell.communicate("on\n", 30)[0], "on\n")

    def test_job_control(self):
        shell, job, program = self.start_job()
        for stop in (signal.SIGTSTP, signal.SIGSTOP, signal.SIGTSTP):
            os.killpg(job, stop)
            wait_until(lambda: state_of(job) == state_of(program) == "T")
            os.killpg(job, signal.SIGCONT)
            wait_until(lambda: state_of(job) == state_of(program) == "S")
        self.assertEqual((shell.communicate("on\n", 30)[0], shell.returncode), ("on\n", 7))

    def test_killing_gapscope_kills_the_program_and_keeps_the_recording(self):
        process = self.start(WAITS_FOR_INPUT)
        process.stdout.readline()
        children = children_of(process.pid)
        process.kill()
        wait_until(lambda: all(state_of(pid) == "Z" for pid in children.values()))
        self.assertNotIn("is incomplete", " ".join(self.report()["warnings"]))

    def test_program_survives_the_writer(self):
        process = self.start(WAITS_FOR_INPUT)
        process.stdout.readline()
        os.kill(children_of(process.pid)["[gapscope]"], signal.SIGKILL)
        out, messages = process.communicate("on\n", 30)
        self.assertEqual((out, process.returncode), ("on\n", 7))
        self.assertIn("incomplete", messages)
        self.assert_warns("is incomplete")


@needs_stand_in
class Killed(RecordCase):
    def assert_last_second_at_most_is_lost(self, killed_at):
        report = self.report("--min-gap", "0")
        last = int(report["origin_ns"]) + max(gap["end_ns"] for gap in report["gaps"])
        self.assertLess(killed_at - last, 1000 * MS)
        return report

    def test_the_whole_job(self):
        result = self.record([RECORDED / "stalls", "killed"], status=-signal.SIGKILL)
        self.assert_warns("ended abruptly", self.assert_last_second_at_most_is_lost(int(result.stdout)))

    def test_the_writer_too(self):
        process = self.start([RECORDED / "stalls", "killed"])
        wait_until(lambda: "stalls" in children_of(process.pid))
        time.sleep(1.3)
        killed_at = time.monotonic_ns()
        for pid in children_of(process.pid).values():
            os.kill(pid, signal.SIGKILL)
        process.wait(30)
        self.assert_warns("is incomplete", self.assert_last_second_at_most_is_lost(killed_at))


class NoRoom(RecordCase):
    def test_full_from_the_start(self):
        self.file = "/dev/full"
        result = self.record(["sh", "-c", "sleep 0.1; echo done; exit 3"], status=3)
        self.assertEqual(result.stdout, "done\n")
        self.assertIn("No space left on device", result.stderr)

    def test_full_midway(self):
        process = self.start(WAITS_FOR_INPUT)
        process.stdout.readline()
        writer = children_of(process.pid)["[gapscope]"]
        resource.prlimit(writer, resource.RLIMIT_FSIZE, (self.file.stat().st_size + 20,) * 2)
        wait_until(lambda: state_of(writer) == "Z")
        out, messages = process.communicate("on\n", 30)
        self.assertEqual((out, process.returncode), ("on\n", 7))
        self.assertIn("Recording has stopped", messages)
        self.assert_warns("is incomplete")

    def test_no_shared_memory(self):
        self.launcher = ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh"]
        self.assertIn("Recording is not possible", self.record(["sh", "-c", "exit 3"], status=3).stderr)


@needs_stand_in
class UnusableCupti(RecordCase):
    def test_says_why_and_records_the_host(self):
        reasons = {"future": "version 990000", "taken": "another profiler", "refusing": "INSUFFICIENT_PRIVILEGES"}
        for misbehaviour, reason in reasons.items():
            self.assertIn(reason, self.record([RECORDED / "stalls", "none"], STAND_IN=misbehaviour).stderr)
            report = self.report()
            self.assertEqual(report["verdict"], "no_gpu_data")
            self.assert_warns(reason, report)

    def test_yields_to_the_programs_own_profiler(self):
        result = self.record([RECORDED / "stalls", "profiler"])
        self.assertEqual(result.stdout, "own profiler: 0\n")
        report = self.report()
        self.assert_warns("its own profiler", report)
        self.assertGreaterEqual(report["devices"][0]["busy_ns"], 70 * MS)


if __name__ == "__main__":
    main()
