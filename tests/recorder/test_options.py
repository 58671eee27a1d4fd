"""The options of `gapscope record`."""
import os
import shutil
import sys
import unittest

from harness import BUILD, GAPSCOPE, MS, RECORDED, RecordCase, main, needs_stand_in


class Usage(RecordCase):
    def test_refused_before_the_program_runs(self):
        (self.folder / "thesis.tex").write_text("years of work")
        refusals = {
            "name the program": [],
            "no such program": ["--", "no-such-program"],
            "put ./ before": ["--", "thesis.tex"],
            "needs a file": ["-o", "-", "--", "touch", "ran"],
            "is not executable": ["--", "./thesis.tex"],
            "is not a recording": ["-o", "thesis.tex", "--", "touch", "ran"],
            "cannot be written": ["-o", "no/such/folder/run", "--", "touch", "ran"],
            "with its unit": ["--delay", "5", "--", "touch", "ran"],
            "100kB or more": ["--max-size", "nanMB", "--", "touch", "ran"],
            "needs --flight-recorder": ["--keep", "1s", "--", "touch", "ran"],
            "must lie between": ["--flight-recorder", "0", "--", "touch", "ran"],
        }
        for words, arguments in refusals.items():
            result = self.run_plainly([GAPSCOPE, "record", *arguments])
            self.assertEqual((result.returncode, result.stderr.count("\n")), (2, 1), result.stderr)
            self.assertIn(words, result.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["thesis.tex"])

    def test_installed_in_a_folder_with_a_space(self):
        tree = self.folder / "my tools"
        shutil.copytree(BUILD / "lib/gapscope", tree / "lib/gapscope")
        (tree / "bin").mkdir()
        record = [shutil.copy(GAPSCOPE, tree / "bin"), "record", "-q", "--"]
        result = self.run_plainly([*record, "env", "LD_LIBRARY_PATH=/opt", "cat", "/proc/self/maps"],
                                  XDG_CACHE_HOME=str(self.folder / "cache"))
        self.assertEqual(result.stderr, "")
        self.assertIn("my tools/lib/gapscope/libgapscope_preload.so", result.stdout)

    def test_default_names_overwrite_nothing(self):
        for _ in range(2):
            self.run_plainly([GAPSCOPE, "record", "--", "true"])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["true-2.gapscope", "true.gapscope"])

    def test_a_file_that_is_being_written_is_refused(self):
        first = self.start(["sh", "-c", "echo started; read line"])
        first.stdout.readline()
        self.assertIn("being written", self.record(["true"], status=2).stderr)
        first.communicate("\n")
        self.assertNotIn("damaged", " ".join(self.report()["warnings"]))
        self.record(["true"])

    def test_each_rank_writes_its_own(self):
        first = self.run_plainly([GAPSCOPE, "record", "-o", "job/", "--", "true"], RANK="0", SLURM_PROCID="9")
        self.assertIn("Next: gapscope analyze job\n", first.stderr)
        self.run_plainly([GAPSCOPE, "record", "-o", "job/", "--", "true"], OMPI_COMM_WORLD_RANK="1")
        self.run_plainly([GAPSCOPE, "record", "-o", "job/a.gs", "--", "true"], SLURM_PROCID="2", SLURM_STEP_ID="0")
        self.run_plainly([GAPSCOPE, "record", "-o", "job/batch.gs", "--", "true"], SLURM_PROCID="0")
        self.assertEqual(sorted(path.name for path in (self.folder / "job").iterdir()),
                         ["a.rank2.gs", "batch.gs", "true.rank0.gapscope", "true.rank1.gapscope"])

    def test_program_ends_within_the_delay(self):
        self.assertIn("within --delay", self.record(["true"], ["--delay", "60s"]).stderr)
        self.assertEqual(self.report()["verdict"], "no_gpu_data")

    def test_max_size(self):
        chatty = "import os, time\nwhile os.path.getsize('run.gapscope') < 80_000: time.sleep(6e-5)\ntime.sleep(0.3)"
        self.assertIn("--max-size", self.record([sys.executable, "-c", chatty], ["--max-size", "100kB"]).stderr)
        self.assertLessEqual(self.file.stat().st_size, 100_000)
        self.assertNotRegex(" ".join(self.report()["warnings"]), "damaged|is incomplete")


@needs_stand_in
class Modes(RecordCase):
    def test_analyze_prints_the_report_and_keeps_the_status(self):
        result = self.record(["sh", "-c", f"{RECORDED}/stalls file {self.folder}; exit 5"], ["--analyze"], status=5)
        self.assertIn("rows.txt", result.stdout)

    def test_delay_and_duration(self):
        self.record([RECORDED / "stalls", "rare"], ["--delay", "1300ms", "--duration", "1s"])
        report = self.report()
        self.assertLess(report["devices"][0]["span_ns"], 1500 * MS)
        self.assertGreater(report["devices"][0]["busy_ns"], 0)
        self.assertEqual(self.finding("sync_roundtrip", 1, report)["culprit"]["call"], "cudaStreamSynchronize")
        self.assertNotIn("missing", " ".join(report["warnings"]))

    def test_flight_recorder_keeps_the_stall_and_sums_up_the_rest(self):
        self.record([RECORDED / "stalls", "rare"], ["--flight-recorder", "600ms", "--keep", "50ms"])
        report = self.report()
        self.assertIn("stalls.cpp", self.finding("sleep", at_least=790 * MS, report=report)["culprit"]["location"])
        self.assertLess(report["devices"][0]["busy_ns"], 150 * MS)

    @unittest.skipUnless(shutil.which("mpirun"), "no Open MPI")
    def test_ranks_under_mpirun_are_analysed_as_one_job(self):
        self.launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
        self.file = f"{self.folder}/job/"
        self.record([RECORDED / "stalls", "sleep"], OMPI_MCA_plm="isolated", OMPI_MCA_oob_tcp_if_include="lo")
        self.assertEqual(sorted(os.listdir(self.file)), ["stalls.rank0.gapscope", "stalls.rank1.gapscope"])
        report = self.report()
        self.assertEqual(([rank["rank"] for rank in report["ranks"]], report["world_size"]), ([0, 1], 2))
        self.finding("sleep", report=report)

    def test_lost_work_is_not_idle_time(self):
        for misbehaviour in ("untimed", "vanishing"):
            self.record([RECORDED / "stalls", "none"], STAND_IN=misbehaviour)
            report = self.report()
            self.finding("missing_records", at_least=9 * MS, report=report)
            self.assert_warns("GPU work is missing (that time is not counted as idle): 10.", report)

    def test_dropped_records_are_counted(self):
        self.record([RECORDED / "stalls", "none"], STAND_IN="dropping")
        self.assert_warns("CUPTI dropped (that time is not counted as idle): 5.")


if __name__ == "__main__":
    main()
