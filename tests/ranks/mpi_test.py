import os
import shutil
import subprocess
import sys
import unittest

from job import constructed_job, one_rank_collects
from made_up import GAPSCOPE, GapscopeTest

# All tasks run on this machine, and reach mpirun over loopback.
SETTINGS = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_plm": "isolated",
            "OMPI_MCA_oob_tcp_if_include": "lo"}


class UnderOpenMpi(GapscopeTest):
    def test_three_tasks_analyse_seven_traces_once_each(self):
        for rank, program in enumerate(constructed_job(7, one_rank_collects(5))):
            self.write(program, f"job/worker{rank}.json")
        for name, options in [("shared", []), ("local", ["--node-local"])]:
            lines = subprocess.check_output(
                ["mpirun", "--oversubscribe", "--bind-to", "none", "--tag-output", "-n", "3", GAPSCOPE, "analyze",
                 self.folder / "job", "--each", self.folder / name, *options],
                env={**os.environ, **SETTINGS}, text=True, timeout=120).splitlines()
            self.assertEqual([sum(f",{task}]" in line for line in lines) for task in range(3)], [3, 2, 2])
            report = self.report(self.folder / name)
            figures = report["observations"][0]["figures"]
            self.assertEqual((len(report["ranks"]), figures["rank"], figures["cause"]), (7, 5, "gc_pause"))


if not shutil.which("mpirun"):
    sys.exit(77)
unittest.main()
