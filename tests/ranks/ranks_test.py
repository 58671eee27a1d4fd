import json
import re
import unittest

from job import STALL, collect, constructed_job, in_one_trace, one_rank_collects
from made_up import MS, GapscopeTest, Program


class Ranks(GapscopeTest):
    def save(self, job, folder="job"):
        for rank, program in enumerate(job):
            self.write(program, f"{folder}/worker{rank}.json")
        return self.folder / folder

    def straggler(self, *arguments):
        return next((o for o in self.report(*arguments)["observations"] if o["kind"] == "straggler"), None)

    def check(self, observation, pattern, cause, rank=None):
        figures = observation["figures"]
        self.assertEqual((figures["pattern"], figures["cause"], observation["headline"]), (pattern, cause, True))
        if rank is not None:
            self.assertEqual(figures["rank"], rank)

    def test_one_rank_collects_garbage(self):
        folder = self.save(constructed_job(4, one_rank_collects(2)))
        self.assertEqual(self.report(folder / "worker0.json")["verdict"], "healthy")
        report = self.report(folder)
        observation = report["observations"][0]
        self.check(observation, "one_rank", "gc_pause", 2)
        self.assertAlmostEqual(observation["cost_ns"], 3 * 8 * STALL, delta=5 * MS)
        self.assertEqual(observation["culprit"]["location"], "train.py:9")
        self.assertEqual([(r["matched"], r["came_late"]) for r in report["ranks"]],
                         [(40, 0), (40, 0), (40, 8), (40, 0)])
        self.assertIn("Rank 2 holds up the others", self.run_analyze(folder).stdout.split("\n")[0])
        self.assertEqual(self.report(folder, "-j", "1"), self.report(folder, "-j", "5"))

    def test_ranks_take_turns(self):
        job = constructed_job(4, lambda program, rank, step: step % 20 == 5 * rank + 4 and collect(program))
        observation = self.straggler(self.save(job))
        self.check(observation, "takes_turns", "gc_pause")
        self.assertIn("same step", observation["fix"])

    def test_a_rank_with_more_work(self):
        job = constructed_job(3, lambda program, rank, step: rank == 1 and program.launch(3 * MS))
        self.check(self.straggler(self.save(job)), "one_rank", "gpu_work", 1)

    def test_no_straggler_when_all_are_in_step_or_all_stall_together(self):
        for fault in (lambda *_: None, lambda program, rank, step: step % 5 == 4 and collect(program)):
            self.assertIsNone(self.straggler(self.save(constructed_job(4, fault))))

    def test_a_straggler_does_not_lead_beside_much_more_idle_time(self):
        def job(late_steps):
            def fault(program, rank, step):
                program.spend(STALL, "train.py(3): step", "<built-in function sleep>")
                if rank == 1 and step in late_steps:
                    collect(program)
            return self.save(constructed_job(2, fault))

        for late_steps, shares_headline in [([20], False), (range(4, 40, 5), True)]:
            folder = job(late_steps)
            self.assertEqual(self.straggler(folder)["headline"], shares_headline)
            self.assertIn("One cause accounts for most of it", self.run_analyze(folder).stdout.split("\n")[0])

    def test_an_observation_names_its_device_as_the_merged_report_does(self):
        job = constructed_job(3, lambda program, rank, step: rank == 2 and program.launch(MS))
        report = self.report(self.save(job))
        observation = next(o for o in report["observations"] if o["kind"] == "kernel_bound")
        self.assertIn("This is on rank 2", observation["summary"])
        self.assertEqual(observation["figures"]["device"], report["ranks"][2]["device"])

    def test_windows_that_differ_and_lost_kernels(self):
        job = constructed_job(3, lambda program, rank, step: rank == 0 and step in (13, 17, 30) and collect(program))
        job[1].events = job[1].events[7 * 5:]
        job[2].events = [e for i, e in enumerate(job[2].events[:-3 * 5]) if i // 5 not in (9, 20)]
        report = self.report(self.save(job))
        self.check(report["observations"][0], "one_rank", "gc_pause", 0)
        self.assertEqual([r["came_late"] for r in report["ranks"]], [3, 0, 0])
        self.assertAlmostEqual(report["ranks"][1]["clock_offset_ns"], 7 * 11.1 * MS, delta=2 * MS)

    def test_a_delay_is_followed_through_another_communicator(self):
        job = constructed_job(4, one_rank_collects(3), groups=[(0, 1), (2, 3), (0, 2), (1, 3)])
        report = self.report(self.save(job))
        self.check(report["observations"][0], "one_rank", "gc_pause", 3)
        self.assertEqual([r["caused_ns"] > 5 * MS for r in report["ranks"]], [False, False, False, True])

    def test_several_ranks_in_one_trace(self):
        figures = self.straggler(in_one_trace(constructed_job(2, one_rank_collects(1)), 5))["figures"]
        self.assertEqual((figures["late"], figures["late_device"]), ("device 5", 5))

    def test_a_large_job_takes_one_screen_and_leads_with_the_late_rank(self):
        job = constructed_job(160, one_rank_collects(77), steps=20)
        for source, late in [(self.save(job), "Rank 77"), (self.write(in_one_trace(job)), "Device 77")]:
            text = self.run_analyze(source).stdout
            self.assertLess(text.count("\n"), 45)
            rows = re.findall(r"^   (Rank \d+|Device \d+|The other \d+)", text, re.M)
            self.assertEqual(rows, [late, "The other 159"])
            everything = self.run_analyze(source, "--all").stdout
            self.assertEqual(len(re.findall(r"^   (?:Rank|Device) \d+", everything, re.M)), 160)

    def test_an_idle_rank_stands_out_from_a_large_job_with_no_straggler(self):
        job = [Program() for _ in range(12)]
        for rank, program in enumerate(job):
            program.header["distributedInfo"] = {"rank": rank, "world_size": len(job)}
            program.loop((lambda: collect(program)) if rank == 9 else None)
        rows = re.findall(r"^   (Rank \d+|The other \d+)", self.run_analyze(self.save(job)).stdout, re.M)
        self.assertEqual(rows, ["Rank 9", "The other 11"])

    def test_waiting_and_lateness_are_kept_over_time(self):
        report = self.report(self.save(constructed_job(3, one_rank_collects(1))))
        for device, rank in zip(report["devices"], report["ranks"]):
            waits = device["collective_waits"]
            waiting, late = (sum(waits[key]) * waits["bin_ns"] / 1000 for key in ("waiting", "late"))
            self.assertAlmostEqual(waiting, rank["waited_ns"], delta=2 * MS)
            self.assertAlmostEqual(late, 8 * STALL if rank["rank"] == 1 else 0, delta=2 * MS)
        stall = report["findings"][0]["worst_stall"]
        self.assertIn(stall["start_ns"],
                      [gap["start_ns"] for gap in report["gaps"] if gap["device"] == stall["device"]])

    def test_traces_of_different_runs_are_not_matched(self):
        job = constructed_job(2, one_rank_collects(0))
        job[1] = constructed_job(2, lambda program, rank, step: program.spend(step * step * 7919 % 9 * MS))[1]
        report = self.report(self.save(job))
        self.assertIn("line up with no other rank's", report["warnings"][0])
        self.assertEqual([r["caused_ns"] for r in report["ranks"]], [0, 0])

    def test_reports_merge_as_their_traces_do(self):
        folder = self.save(constructed_job(3, one_rank_collects(1)))
        self.write("epoch 1", "job/train.log")
        self.assertEqual(self.run_analyze(folder, "--each", self.folder / "reports").returncode, 0)
        self.assertEqual(self.report(self.folder / "reports"), self.report(folder))

    def test_each_task_takes_its_share(self):
        folder = self.save(constructed_job(5, lambda *_: None, steps=3))
        slurm = {"SLURM_PROCID": "7", "SLURM_STEP_NUM_TASKS": "9", "SLURM_LOCALID": "1", "SLURM_NODEID": "3",
                 "SLURM_STEP_TASKS_PER_NODE": "2(x3),3"}
        for options, variables, share in [([], {"PMI_RANK": "1", "PMI_SIZE": "2"}, [1, 3]), ([], slurm, []),
                                          (["--node-local"], slurm, [1, 4]),
                                          ([], {"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, [0, 1, 2, 3, 4])]:
            written = self.run_analyze(folder, "--each", self.folder / "out", *options, **variables).stdout
            self.assertEqual([rank for rank in range(5) if f"worker{rank}.json" in written], share)

    def test_a_rank_with_an_empty_trace_does_not_vanish(self):
        self.write(constructed_job(2, one_rank_collects(1))[0], "job/rank0.json")
        self.write("", "job/rank1.err")
        self.report(self.folder / "job")
        self.refused("is empty", self.folder / "job", naming=self.write("", "job/rank1.json"))

    def test_refusals(self):
        folder = self.save(constructed_job(2, one_rank_collects(1)))
        first, second = folder / "worker0.json", folder / "worker1.json"
        self.refused("both rank 0", first, self.write(first.read_text(), "again.json"))
        self.refused("named twice", first, folder)
        self.refused("works on one trace", folder, "--gap", "1")
        self.refused("folder of their own", folder, "--each", folder)
        self.refused("no traces", self.write("words", "other/notes").parent)
        self.refused("whole job", first, self.write(json.dumps(self.report(folder)), "job.json"))
        report = self.report(second)
        report["collectives"][0]["finding"][0] = 99
        self.refused("damaged", first, self.write(json.dumps(report), "damaged.json"))
        second.write_text(second.read_text()[:999])
        self.refused("cut short", folder, naming=second)


unittest.main()
