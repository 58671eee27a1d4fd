import datetime
import json
import unittest

from made_up import BASE_TIME, DATA, MS, PID, GapscopeTest, Program


def iso(time, hours=0):
    zone = datetime.timezone(datetime.timedelta(hours=hours))
    return (datetime.datetime.fromtimestamp(BASE_TIME // 10**9, zone)
            + datetime.timedelta(microseconds=time // 1000)).isoformat(timespec="microseconds")


class Events(GapscopeTest):
    """A trace that shows nothing of the host, as on Windows, with eight stalls of 20.5 ms."""

    def setUp(self):
        super().setUp()
        self.program = Program()
        self.stalls = self.program.loop(lambda: self.program.spend(20_500_000), operators=False)
        self.trace = self.write(self.program)

    def log(self, header, row, newline="\n"):
        return newline.join([header] + [row(start, end) for start, end in self.stalls]) + newline

    def with_log(self, text, **variables):
        return self.report(self.trace, "--events", self.write(text, "log"), **variables)

    def test_with_no_log_the_cause_is_unknown(self):
        self.assertEqual(self.top(self.trace)["cause"], "unknown")

    def test_an_event_on_the_waited_for_thread_is_the_cause(self):
        text = self.log("name,start,end,thread,cause", lambda s, e: f"rotate,{iso(s)},{iso(e)},{PID},file_io")
        finding = self.with_log(text)["findings"][0]
        self.assertEqual((finding["cause"], finding["confidence"], finding["culprit"]["call"], finding["gap_count"]),
                         ("file_io", "high", "rotate", 8))
        self.assertNotIn("correlation", finding["evidence"][0])

    def test_an_event_with_no_thread_has_no_thread_id(self):
        text = self.log("name,start,end,cause", lambda s, e: f"rotate,{iso(s)},{iso(e)},file_io")
        culprit = self.with_log(text)["findings"][0]["culprit"]
        self.assertEqual((culprit["call"], culprit["tid"]), ("rotate", None))

    def test_a_thread_of_the_trace_is_found_among_very_many_others(self):
        others = "".join(f"\ntask,{iso(MS)},{iso(2 * MS)},{1000 + i}" for i in range(1500))
        text = self.log("name,start,end,thread,cause" + others, lambda s, e: f"rotate,{iso(s)},{iso(e)},{PID},file_io")
        finding = self.with_log(text)["findings"][0]
        self.assertEqual((finding["cause"], finding["confidence"], finding["culprit"]["tid"]), ("file_io", "high", PID))

    def test_full_width_letters_and_digits_read_as_plain_ones(self):
        text = self.log("name,start,end,thread", lambda s, e: f"ｆｌｕｓｈ,{iso(s)},{iso(e)},７")
        finding = self.with_log(text)["findings"][0]
        self.assertEqual((finding["cause"], finding["culprit"]["tid"]), ("file_io", 7))

    def test_an_event_elsewhere_is_correlation_and_a_bystander_loses(self):
        text = self.log("name,start,end,thread,cause",
                        lambda s, e: f"{'Flush' if s % 3 else 'flush.'} {s},{iso(s)},{iso(e)},7,file_io\n"
                                     f"camera,{iso(s)},{iso(e + 7 * MS)},8,input_wait")
        finding = self.with_log(text)["findings"][0]
        self.assertEqual((finding["cause"], finding["confidence"], finding["culprit"]["tid"]), ("file_io", "medium", 7))
        self.assertIn("8 of its 8 occurrences end when a gap ends. This is only a correlation", finding["evidence"][0])
        self.assertIn("camera", finding["alternatives"][0]["why_not"])

    def test_an_event_that_mostly_leaves_no_gap_is_not_blamed(self):
        text = self.log("name,start,end,cause", lambda s, e: "\n".join(
            f"flush,{iso(s - k * 9 * MS)},{iso(e - k * 9 * MS)},file_io" for k in range(5)))
        self.assertEqual(self.with_log(text)["findings"][0]["cause"], "unknown")

    def test_a_log_does_not_overrule_the_trace(self):
        program = Program()
        program.loop(lambda: program.call("cudaMalloc", 20_500_000))
        self.trace = self.write(program)
        text = self.log("name,start,end,cause", lambda s, e: f"flush,{iso(s)},{iso(e)},file_io")
        self.assertEqual(self.with_log(text)["findings"][0]["cause"], "cuda_alloc")

    def test_markers(self):
        for start, end in self.stalls:
            self.program.add("user_annotation", "gapscope:input_wait:camera", start, end)
        finding = self.top(self.program)
        self.assertEqual((finding["cause"], finding["confidence"], finding["culprit"]["call"]),
                         ("input_wait", "high", "camera"))
        self.assertEqual(finding["cadence"]["every_steps"], 5)

    def test_every_way_of_writing_gives_the_same_report(self):
        expected = self.with_log(self.log("name,start,end", lambda s, e: f"flush,{iso(s)},{iso(e)}"))
        self.assertEqual((expected["findings"][0]["cause"], expected["warnings"]), ("file_io", []))

        def seconds(time):
            return "%d.%09d" % divmod(BASE_TIME + time, 10**9)
        forms = [
            self.log("\ufeffMy log;;\r\n;;\r\nNAME;Start;Duration (ms)",
                     lambda s, e: f"flush;{seconds(s).replace('.', ',')};20,5\r\n;;", "\r\n"),
            self.log("sep=\t\n end \tnote\t name \tstart", lambda s, e: f'{iso(e, 2)}\t"a\n""b"\tflush\t{iso(s, -5)}'),
            self.log("name,start,duration_us", lambda s, e: f'"flush","{BASE_TIME + s:,}","20,500.0"', "\r"),
            self.log("name,start,duration", lambda s, e: f"flush,{(BASE_TIME + s) // 1000},20.5 ms"),
            self.log("name,start,duration", lambda s, e: f"flush,{iso(s)[:-6].replace('T', ' ')}Z,00:00:00.0205"),
            self.log("name,start_ns,end_ns", lambda s, e: f"flush,{s},{e}"),
            self.log("", lambda s, e: f'{{"name": "flush", "start": {seconds(s)}, "durationMs": 20.5, "x": [{{}}]}}'),
            json.dumps([{"name": "flush", "start": iso(s), "end": iso(e), "thread": None} for s, e in self.stalls],
                       indent=1)]
        for form in forms:
            with self.subTest(form[:60]):
                self.assertEqual(self.with_log(form), expected)

    def test_gc_logs(self):
        for row in [
                lambda s, e: f"[{iso(e)}][2.4s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) "
                             "6M->3M(64M) 20.500ms",
                lambda s, e: f"[{(BASE_TIME + e) // MS}ms] GC(1) Pause Full (System.gc()) 6M->3M(64M) 20,500ms",
                lambda s, e: f'[{iso(e)}] Safepoint "G1CollectForAllocation", Time since last: 4 ns, Reaching '
                             "safepoint: 3 ns, At safepoint: 9 ns, Total: 20500000 ns",
                lambda s, e: f"{iso(s)}: 2.4: [GC (Allocation Failure) [PSYoungGen: 6K->3K(9K)] 6K->3K(9K), "
                             "0.0205000 secs] [Times: user=0.01 sys=0.00, real=0.02 secs]",
                lambda s, e: f"{iso(e)}: 2.4: Total time for which application threads were stopped: 0.0205 seconds"]:
            with self.subTest(row(0, 0)):
                finding = self.with_log(self.log("", row))["findings"][0]
                self.assertEqual((finding["cause"], finding["gap_count"]), ("gc_pause", 8))
                self.assertGreater(finding["lost_ns"], 8 * 20 * MS)

    def test_logs_that_java_17_wrote_on_another_day(self):
        for path in (DATA / "jvm").iterdir():
            self.assertIn("days after it", self.report(self.trace, "--events", path)["warnings"][0])

    def test_warnings(self):
        local = self.log("name,start,end", lambda s, e: f"flush,{iso(s, 1)[:-6]},{iso(e, 1)[:-6]}")
        report = self.with_log(local, TZ="CET-1")
        self.assertEqual(report["findings"][0]["cause"], "file_io")
        self.assertIn("UTC+1", report["warnings"][0])
        self.assertIn("the nearest is 60 minutes after", self.with_log(local, TZ="UTC0")["warnings"][1])
        self.assertIn("no events", self.with_log("name,start,end\n")["warnings"][0])
        whole = self.log("name,start,duration_ms", lambda s, e: f"flush,{(BASE_TIME + s) // 10**9},20")
        self.assertIn("whole seconds", self.with_log(whole)["warnings"][0])

    def test_refusals(self):
        head, now = "name,start,duration_ms\n", iso(0)
        for text, why in [
                ("", "is empty"), ("hello\n", "not an events file"), ("name,start\n", "'end' or 'duration'"),
                (head.encode("utf-16"), "not UTF-8"), ("name,start,start,end\n", "mean the same"),
                (head + f"a,{now},20,5", "line 2: has 4 cells"), (head + f'a,{now},"1,234"', "thousands"),
                (f"name;start;duration_ms\na;{now};1.234", "thousands"), (head + f'"a,{now},1', "never closed"),
                (head + "a,1.74083E+18,1", "lost its last digits"), (head + "a,01/02/2025 12:00:00,1", "not a time"),
                (head + "a,2025-02-30T12:00:00Z,1", "not a time"), (head + "a,12.5,1", "give the unit"),
                (head + f"a,{now},-1", "not a duration"), (head + f"a,{now},", "neither an end nor"),
                (f"name,start,duration\na,{now},20", "has no unit"), (head + "Total,,164", "has no start"),
                (f"name,start,end\na,{iso(MS)},{now}", "before the event's start"),
                (f"name,start,end,cause\na,{now},{now},disk", "'disk' is not a known cause"),
                ('{"name": "a", "start": 1', "cut short"), ('{"a":' * 10**5, "nested"),
                ('{"name": ["a"]}', "neither text nor"), ("[2.4s][gc] GC(0) Pause Young 1.0ms", "no wall-clock")]:
            with self.subTest(why):
                self.refused(why, self.trace, "--events", self.write(text, "log"), naming=self.folder / "log")

    def test_the_bundled_samples(self):
        for path in (DATA / "events").iterdir():
            with self.subTest(path.name):
                finding = self.top(self.trace, "--events", path)
                self.assertEqual((finding["cause"], finding["gap_count"]), ("file_io", 8))


unittest.main()
