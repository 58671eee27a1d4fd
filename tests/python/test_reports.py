"""The module's reports and comparisons, which must be the command's own."""
import html
import json
import shutil
import subprocess
import sys

from harness import GAPSCOPE, PYTHONS, main, needs_pythons
from module_case import DEMO, FIXED, MODULE_PATH, PROJECT, ModuleCase

sys.path.insert(0, MODULE_PATH)
import gapscope  # noqa: E402


def command(*arguments):
    return subprocess.run([GAPSCOPE, *arguments], capture_output=True, text=True)


class Reports(ModuleCase):
    def test_fields_are_attributes(self):
        report = gapscope.analyze(DEMO)
        first = report.findings[0]
        self.assertEqual((first.cause, first.culprit.thread, first.culprit.call), ("file_io", "writer", "fclose"))
        self.assertIsInstance(first.chain[0], gapscope.Actor)
        self.assertEqual(report, json.loads(command("analyze", "--format=json", DEMO).stdout))
        self.assertRaises(AttributeError, lambda: first.cadence.no_such_field)

    def test_declared_fields_are_in_the_schema(self):
        schema = json.loads((PROJECT / "docs/report.schema.json").read_text())

        def names(part):
            if isinstance(part, list):
                return {name for one in part for name in names(one)}
            return {*part.get("properties", ()), *names(list(part.values()))} if isinstance(part, dict) else set()
        for kind in (gapscope.Report, gapscope.Finding, gapscope.Actor, gapscope.Line, gapscope.Gap, gapscope.Device,
                     gapscope.Observation):
            self.assertEqual(set(kind.__annotations__) - names(schema), set(), kind)

    def test_text_and_page_are_the_commands(self):
        report = gapscope.analyze(DEMO)
        self.assertEqual(f"{report}\n", command("analyze", DEMO).stdout)
        self.assertEqual(report.text(gap=1), command("analyze", "--gap=1", DEMO).stdout)
        self.assertIn(html.escape(command("analyze", "--format=html", DEMO).stdout), report._repr_html_())

    def test_options(self):
        self.assertEqual(gapscope.analyze(DEMO, from_="1s", to="2s", min_gap="100us"), json.loads(
            command("analyze", "--format=json", "--from=1s", "--to=2s", "--min-gap=100us", DEMO).stdout))

    def test_errors_have_the_commands_message(self):
        (self.folder / "junk").write_text("junk")
        for path in (self.folder / "junk", self.folder / "--missing"):
            with self.assertRaises(gapscope.Error) as raised:
                gapscope.analyze(path)
            self.assertEqual(f"gapscope: {raised.exception}\n", command("analyze", path).stderr)
        self.assertRaisesRegex(gapscope.Error, "no-such", gapscope.analyze, DEMO, no_such=1)
        self.assertRaisesRegex(TypeError, "not int", gapscope.analyze, 3)
        self.assertRaisesRegex(TypeError, r"save\(\)", gapscope.analyze, DEMO, output="report.html")
        self.assertRaisesRegex(gapscope.Error, "must end in", gapscope.analyze(DEMO).save, self.folder / "a.gapscope")

    def test_report_outlives_its_trace(self):
        trace = shutil.copy(DEMO, self.folder)
        report = gapscope.analyze(trace)
        shutil.copy(FIXED, trace)
        self.assertIn("fclose", str(report))
        self.assertIn("fclose", report.html())
        self.assertRaisesRegex(gapscope.Error, "has changed", report.text, gap=1)
        report.save(self.folder / "saved.json")
        self.assertEqual(gapscope.analyze(self.folder / "saved.json").findings, report.findings)

    def test_compare_takes_paths_and_reports(self):
        of_paths = gapscope.compare(DEMO, FIXED)
        self.assertEqual(f"{of_paths}\n", command("compare", DEMO, FIXED).stdout)
        of_reports = gapscope.compare(gapscope.analyze(DEMO), gapscope.analyze(FIXED))
        self.assertEqual(of_reports.runs, ["file-flush", "file-flush-fixed"])
        for comparison in (of_paths, of_reports):
            self.assertEqual(comparison.workloads[0].differences[0].verdict, "faster")

    def test_inspect(self):
        stuck = self.script("import threading\nlock = threading.Lock()\nlock.acquire()\n"
                            "print('ready', flush=True)\nlock.acquire()\n")
        report = gapscope.inspect(self.start_bare([sys.executable, stuck]).pid, seconds=0.5)
        self.assertEqual(report.findings[0].chain[0].location, f"{stuck}:{len(stuck.read_text().splitlines())}")
        self.assertIn("job.py", str(report))

    def test_import_brings_no_framework(self):
        for name in ("torch", "jax", "pandas", "transformers", "lightning", "numpy"):
            (self.folder / f"{name}.py").write_text("raise SystemExit('imported')")
        self.assertEqual(self.said_by("from gapscope import *\nstep()\nphase('eval')\nsay(gapscope.__version__)"),
                         command("--version").stdout.split()[-1:])

    def test_the_command_passes_on_what_it_was_given(self):
        shows = ["sh", "-c", "env | grep -c ^LC_CTYPE; grep SigIgn /proc/self/status"]
        bare = ["env", "-u", "LANG", "-u", "LC_ALL", "-u", "LC_CTYPE"]
        recorded = self.run_plainly([*bare, sys.executable, "-m", "gapscope", "record", "--", *shows])
        self.assertEqual(recorded.stdout, self.run_plainly([*bare, *shows]).stdout)


@needs_pythons
class ReportsInEachPython(ModuleCase):
    def test_analyze(self):
        for python in PYTHONS:
            with self.subTest(python):
                self.assertEqual(self.said_by(f"say(gapscope.analyze({str(DEMO)!r}).findings[0].cause)", python),
                                 ["file_io"])


if __name__ == "__main__":
    main()
