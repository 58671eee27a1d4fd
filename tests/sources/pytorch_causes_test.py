import unittest

from made_up import MS, PID, US, GapscopeTest, Program

STALL = 20 * MS
OWN = "train.py(33): step"


def with_fault(*frames, category="python_function"):
    program = Program()
    program.loop(lambda: program.spend(STALL, *frames, category=category))
    return program


class Causes(GapscopeTest):
    def test_frames_name_the_cause_and_the_line(self):
        for cause, call, inner in [
                ("gc_pause", "<built-in function collect>", []),
                ("sleep", "<built-in function sleep>", []),
                ("file_io", "torch/serialization.py(945): save", ["<built-in method write of _io.BufferedWriter>"]),
                ("input_wait", "torch/utils/data/dataloader.py(720): __next__", ["<built-in function open>"]),
                ("input_wait", "queue.py(154): get", ["<built-in method acquire of _thread.lock object at 0x7f>"]),
                ("jit_compile", "torch/_dynamo/convert_frame.py(9): __call__", ["<built-in function collect_x>"]),
                ("module_load", "<frozen importlib._bootstrap>(1349): _find_and_load", []),
                ("cuda_alloc", "<built-in function _cuda_emptyCache>", []),
                ("host_compute", None, []),
                # Near misses: recomputed activations, and running what was compiled.
                ("host_compute", "torch/utils/checkpoint.py(341): checkpoint", []),
                ("host_compute", "torch/_dynamo/eval_frame.py(400): _fn", [])]:
            with self.subTest(call):
                finding = self.top(with_fault(OWN, *filter(None, [call]), *inner))
                culprit = finding["culprit"]
                self.assertEqual((finding["cause"], culprit["call"], culprit["function"], culprit["location"]),
                                 (cause, call, "step", "train.py:33"))
                self.assertGreaterEqual(finding["lost_ns"], 8 * STALL)
                self.assertEqual(finding["cadence"]["every_steps"], 5)

    def test_a_loader_with_no_workers(self):
        name = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"
        finding = self.top(with_fault(name, category="user_annotation"))
        self.assertEqual((finding["cause"], finding["confidence"]), ("input_wait", "high"))
        self.assertIn("has no workers", finding["fix"])

    def test_an_operator_on_the_cpu_goes_by_the_name_that_was_called(self):
        finding = self.top(with_fault("aten::linear", "aten::addmm", category="cpu_op"))
        self.assertEqual((finding["cause"], finding["culprit"]["call"]), ("host_compute", "aten::linear"))

    def test_an_annotation_alone_is_only_a_lead(self):
        report = self.report(with_fault("housekeeping", category="user_annotation"))
        finding = report["findings"][0]
        self.assertEqual((finding["cause"], finding["culprit"]["call"]), ("unknown", "housekeeping"))
        self.assertIn("with_stack=True", report["missing_evidence"][0]["command"])
        finding = self.top(with_fault("saveCheckpoint", category="user_annotation"))
        self.assertEqual((finding["cause"], finding["confidence"]), ("file_io", "low"))

    def test_many_short_writes_add_up(self):
        program = Program()

        def fault():
            with program.within(OWN):
                for _ in range(200):
                    program.spend(90 * US, "<built-in method write of _io.TextIOWrapper object at 0x7f00>")
                    program.spend(10 * US)
        program.loop(fault)
        self.assertEqual(self.top(program)["cause"], "file_io")

    def test_item(self):
        program = Program()
        for _ in range(100):
            program.launch(500 * US)
            with program.within("aten::item", "cpu_op"):
                with program.within("aten::_local_scalar_dense", "cpu_op"):
                    program.sync()
                program.spend(US)
            program.spend(80 * US)
        finding = self.top(program)
        self.assertEqual((finding["cause"], finding["culprit"]["function"]), ("sync_roundtrip", "aten::item"))
        self.assertIn(".item()", finding["fix"])

    def test_allocator_churn(self):
        program = Program()

        def fault():
            with program.within(OWN), program.within("aten::empty", "cpu_op"):
                program.call("cudaMalloc", STALL)
        program.loop(fault)
        finding = self.top(program)
        self.assertEqual((finding["cause"], finding["culprit"]["location"]), ("cuda_alloc", "train.py:33"))
        self.assertIn("aten::empty", finding["evidence"][0])

    def test_one_very_slow_call_is_set_up_and_not_churn(self):
        program = Program()
        program.loop(lambda: program.call("cudaFree", 900 * MS), every=30)
        self.assertIn("being set up on first use", self.top(program)["fix"])

    def backward_passes(self, before, during):
        program = Program()
        for _ in range(8):
            before(program)
            program.spend(5 * US, "aten::ones_like", category="cpu_op")
            with program.within("<built-in method run_backward of torch._C._EngineBase>"):
                program.tid = PID + 1
                with program.within("autograd::engine::evaluate_function: MmBackward0", "cpu_op"):
                    program.launch(MS)
                    program.sync()
                    during(program)
                program.tid = PID
        return program

    def test_the_backward_thread_waits_for_the_main_one(self):
        finding = self.top(self.backward_passes(lambda p: p.spend(STALL, "<built-in function collect>"), id))
        self.assertEqual((finding["cause"], finding["culprit"]["tid"]), ("gc_pause", PID))

    def test_the_main_thread_waits_for_the_backward_one(self):
        finding = self.top(self.backward_passes(lambda p: p.launch(MS), lambda p: p.call("cudaFree", STALL)))
        self.assertEqual((finding["cause"], finding["culprit"]["tid"]), ("cuda_alloc", PID + 1))

    def beside(self, own, other, overrun=0):
        program = Program()

        def fault():
            program.add("python_function", other, program.now, program.now + STALL - 50 * US + overrun, PID + 1)
            program.spend(STALL, own)
        program.loop(fault)
        finding = self.top(program)
        return finding["cause"], finding["culprit"]["tid"]

    def test_a_lock_leads_to_its_holder_and_not_to_a_bystander(self):
        acquire = "<built-in method acquire of _thread.lock>"
        self.assertEqual(self.beside(acquire, "<built-in function fsync>"), ("file_io", PID + 1))
        self.assertEqual(self.beside(acquire, "<built-in function fsync>", 6 * MS), ("lock_wait", PID))

    def test_other_python_threads(self):
        linear = "<built-in function linear>"
        self.assertEqual(self.beside(linear, "metrics.py(4): crunch"), ("gil_wait", PID + 1))
        self.assertEqual(self.beside(linear, "<built-in function collect>"), ("gc_pause", PID + 1))
        self.assertEqual(self.beside(linear, "<built-in function sleep>"), ("host_compute", PID))

    def test_a_late_start_is_not_blamed_on_a_neighbour_where_records_may_be_lost(self):
        for call, synchronises, cause in [("cudaLaunchKernel", True, "gpu_contention"),
                                          ("cudaLaunchKernel", False, "missing_records"),
                                          ("cudaGraphLaunch", True, "missing_records")]:
            program = Program()
            program.launch(MS)["args"]["stream"] = 8
            for step in range(300):
                program.launch(MS, call=call, delay=STALL if step % 50 == 9 else 0)
            if synchronises:
                program.sync()
            self.assertEqual(self.top(program)["cause"], cause)


unittest.main()
