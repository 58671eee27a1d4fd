"""The callbacks in the real frameworks, and blocks of PyTorch on a real GPU."""
import importlib.util
import os
import shutil
import sys
import unittest

from harness import BUILD, line_of, main, needs_stand_in
from module_case import HERE, ModuleCase
from test_gpu import needs_gpu

TRAINERS = HERE / "trainers.py"
FRAMEWORKS = BUILD / "frameworks/bin/python"


@needs_stand_in
@unittest.skipUnless(FRAMEWORKS.exists(), "no PyTorch")
class Callbacks(ModuleCase):
    def setUp(self):
        super().setUp()
        # The callback names no CUPTI, so it must be found as a real one is.
        os.symlink(self.cupti, self.folder / "libcupti.so.13")

    def assert_marked(self, steps, evaluations):
        device = self.report()["devices"][0]
        self.assertEqual((device["steps"]["count"], device["steps"]["units"]), (steps, 4))
        self.assertEqual({phase["name"]: phase["count"] for phase in device["phases"]}["eval"], evaluations)

    def test_they_record_some_steps_and_do_so_again_after_a_failure(self):
        for framework in ("transformers", "lightning"):
            with self.subTest(framework):
                cause = self.printed_by([FRAMEWORKS, TRAINERS, framework, "fails"], LD_LIBRARY_PATH=str(self.folder))
                self.assertEqual(cause, "sleep")
                self.assertIn(f"trainers.py:{line_of(TRAINERS, 'load')}", self.errors)
                self.assertEqual(self.errors.count("gapscope: steps 10 to"), 2)
                self.assert_marked(30, 3)

    def test_marks_do_not_disturb_the_compiler(self):
        self.assertEqual(self.said_by("""
import torch

def model(x):
    gapscope.step()
    with gapscope.phase("eval"):
        return x * 2

def compiled():
    torch.compiler.reset()
    return torch.compile(model, backend="eager", fullgraph=True)(torch.ones(())).item()

with record():
    inside = compiled()
say(inside, compiled())
""", FRAMEWORKS), [2, 2])

    def test_under_the_command_they_only_mark(self):
        self.assertEqual(self.printed_by(self.command([FRAMEWORKS, TRAINERS, "lightning"])), None)
        self.assert_marked(50, 5)


@needs_gpu
@unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
class BlocksOnGpu(ModuleCase):
    def case(self, name):
        self.program = shutil.copy(HERE / "blocks.py", self.folder)
        seen = self.printed_by([sys.executable, self.program, name])
        print(name, seen)
        return seen

    def assert_right(self, blocks):
        location = f"{self.program}:{line_of(HERE / 'blocks.py', 'pause')}"
        self.assertEqual(blocks, [{"estimated": False, "steps": 30, "location": location}] * len(blocks))

    def test_again_and_again(self):
        seen = self.case("again")
        self.assert_right(seen["blocks"])
        for held in ("threads", "descriptors"):
            self.assertEqual(seen["after all"][held], seen["after one"][held])

    def test_cuda_that_starts_in_the_block(self):
        self.assert_right(self.case("cuda_starts_inside")["blocks"])

    def test_other_threads_go_on_launching(self):
        self.assertEqual({block["estimated"] for block in self.case("beside_threads")["blocks"]}, {False})

    def test_graphs_keep_working(self):
        self.assertRegex(*self.case("graph_inside")["warnings"], "left CUPTI attached.*CUDA graphs")
        self.assert_right(self.case("graph_outside")["blocks"][:-1])

    def test_a_profile_of_pytorch_has_the_steps(self):
        seen = self.case("beside_torch_profiler")
        self.assert_right(seen["blocks"])
        self.assertEqual((seen["profiled"], seen["then"]), (30, 30))


if __name__ == "__main__":
    main()
