"""`gapscope compare` and the gates, on recorded traces."""
import json
import shutil
import unittest

from common import HOSTILE, PROJECT, SAMPLES, SCRATCH, as_json, renamed, run, trace

PROBE = PROJECT / "tests/data/scenarios/probe.json"
SUITE = PROJECT / "docs/demo/suite"


def difference(*runs):
    return as_json("compare", *runs)["workloads"][0]["differences"][0]


def saved(name, content):
    (SCRATCH / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return SCRATCH / name


class Compare(unittest.TestCase):
    def test_fixes_show_as_gone_and_parts_add_up(self):
        for name, cause in [("file-flush", "file_io"), ("tiny-copies", "tiny_copies"), ("gc-pause", "gc_pause"),
                            ("launch-bound", "launch_bound"), ("copy-overlap", "no_copy_overlap")]:
            with self.subTest(name):
                found = difference(trace(name), trace(name + "-fixed"))
                self.assertIn((cause, "gone"), [(f["cause"], f["status"]) for f in found["findings"]])
                self.assertGreater(found["gain"]["measured"], 0)
                for side in ("base_ns", "run_ns"):
                    self.assertAlmostEqual(sum(part[side] for part in found["parts"]), found[side], places=2)

    def test_a_saved_report_compares_as_its_trace_does(self):
        report = as_json("analyze", trace("tiny-copies"))
        edited = saved("tiny-copies.json", "\ufeff" + json.dumps(report, indent=2, sort_keys=True))
        fixed = trace("tiny-copies-fixed")
        self.assertEqual(difference(edited, fixed), difference(trace("tiny-copies"), fixed))
        for device in report["devices"]:
            del device["profile"]
        self.assertEqual(difference(saved("bare.json", report), fixed)["verdict"], "faster")

    def test_the_suite_of_two_machines_gives_the_saved_comparison(self):
        now = as_json("compare", SUITE / "h100", SUITE / "h200")
        sample = json.loads((SAMPLES / "comparison.json").read_text())
        self.assertLessEqual(sample.keys(), now.keys())
        self.assertEqual(now["runs"], ["h100", "h200"])
        for new, old in zip(now["workloads"], sample["workloads"], strict=True):
            self.assertEqual(new["name"], old["name"])
            for new_run, old_run in zip(new["runs"], old["runs"], strict=True):
                self.assertEqual({key: new_run[key] for key in old_run}, old_run)
            self.assertLessEqual(old["differences"][0].keys(), new["differences"][0].keys())

    def test_constructed_probes_name_the_odd_machine_and_its_candidate(self):
        probe = json.loads(PROBE.read_text())
        probe["machine"]["pcie_lanes"] = 8
        for key in ("median", "p10", "p90"):
            probe["measurements"]["copy_to_device_bytes_per_s"][key] //= 2
        found = as_json("compare", PROBE, saved("narrow.json", probe), PROBE)
        self.assertEqual(found["odd_one_out"], 1)
        self.assertEqual([candidate["facts"] for candidate in found["candidates"]], [["pcie_lanes"]])

    def test_gates(self):
        slow, fast = trace("tiny-copies"), trace("tiny-copies-fixed")
        self.assertIn("over the limit of 5%", run("compare", fast, slow, "--fail-above", "5", status=1).stderr)
        run("compare", fast, slow, "--fail-above", "500%")
        run("compare", slow, fast, "--fail-above", "0")
        self.assertIn("GPU idle", run("analyze", slow, "--fail-above", "10", status=1).stdout)
        run("analyze", slow, "--fail-above", "90")
        for bad in ("five", "-1", "nan", "2,5", "%"):
            run("analyze", slow, f"--fail-above={bad}", status=2)

    def test_bad_input_is_refused_and_the_output_is_kept(self):
        good = trace("tiny-copies")
        report = as_json("analyze", good)
        output = saved("kept.html", "before")
        for operands, words in [([good], "2 to 256"), ([good, PROBE], "like with like"),
                                ([good, saved("new.json", {**report, "schema": 99})], "update gapscope"),
                                ([good, saved("cut.json", json.dumps(report)[:900])], "cut short"),
                                ([good, SAMPLES / "comparison.json"], "itself a comparison"),
                                ([good, SCRATCH / "absent"], "no such file"),
                                ([good, saved("whole.json", report), "--from", "1ms"], "--from "),
                                ([PROBE, PROBE, "--fail-above", "1"], "probes have none"),
                                ([good, good, "--format", "csv"], "text, json or html")]:
            with self.subTest(words):
                self.assertIn(words, run("compare", *operands, "-o", output, status=2).stderr)
                self.assertEqual(output.read_text(), "before")

    def test_a_comparison_may_be_saved_again_among_the_reports_but_not_over_one(self):
        folder = shutil.copytree(SUITE / "h100", SCRATCH / "h100")
        for _ in range(2):
            run("compare", folder, SUITE / "h200", "-o", folder / "comparison.json")
        for name in ("probe.json", "tiny-copies.json"):
            self.assertIn("also an input", run("compare", folder, SUITE / "h200", "-o", folder / name, status=2).stderr)

    def test_names_cannot_act_on_the_terminal(self):
        text = run("compare", trace("file-flush"), renamed("hostile", {"writer": HOSTILE})).stdout
        self.assertIn("</script>", text)
        self.assertNotIn("\x1b", text)


unittest.main()
