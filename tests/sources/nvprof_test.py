import sqlite3
import struct
import unittest

from made_up import BASE_TIME, MS, GapscopeTest

THREAD = 0x9C3A6010
OBJECT = struct.pack("<III", 77, THREAD, 0)
LAUNCH, MALLOC = 211, 20


class Nvprof(GapscopeTest):
    def database(self, call=None, **more):
        """Two kernels, with 20 ms between them."""
        def times(start, end):
            return {"start": BASE_TIME + start, "end": BASE_TIME + end}
        caller = {"processId": 77, "threadId": THREAD - 2**32}
        tables = {
            "CONCURRENT_KERNEL": [{**times(at, at + MS), "deviceId": 0, "streamId": 7, "correlationId": i, "name": 1}
                                  for i, at in [(1, MS), (3, 22 * MS)]],
            "RUNTIME": [{**times(at - 9000, at - 2000), **caller, "cbid": LAUNCH, "correlationId": i}
                        for i, at in [(1, MS), (3, 22 * MS)]],
            "DEVICE": [{"id": 0, "name": 2, "eccEnabled": 1}],
            "NAME": [{"objectKind": 2, "objectId": OBJECT, "name": 3},
                     {"objectKind": 1, "objectId": OBJECT, "name": 5}],
            **more}
        if call:
            tables["RUNTIME"].append({**times(2 * MS, 21_900_000), **caller, "cbid": call, "correlationId": 2})
        path = self.folder / "run.nvvp"
        with sqlite3.connect(path) as db:
            db.execute("create table StringTable(_id_ integer primary key, value)")
            db.executemany("insert into StringTable values (?, ?)", enumerate([
                "-- null --", "_ZN2ns5scaleIfEEvPT_", "Tegra", "feeder", "gapscope:file_io:rotate", "app --key=s3"]))
            for kind, rows in tables.items():
                db.execute(f"create table CUPTI_ACTIVITY_KIND_{kind}({', '.join(rows[0])})")
                db.executemany(f"insert into CUPTI_ACTIVITY_KIND_{kind} values (:{', :'.join(rows[0])})", rows)
        return path

    def test_calls_go_by_name(self):
        report = self.report(self.database(MALLOC), "--gap", "1")
        self.assertEqual((report["devices"][0]["name"], report["devices"][0]["idle_ns"]), ("Tegra", 20 * MS))
        self.assertEqual(report["findings"][0]["cause"], "cuda_alloc")
        culprit = report["findings"][0]["culprit"]
        self.assertEqual((culprit["tid"], culprit["thread"], culprit["call"]), (THREAD, "feeder", "cudaMalloc"))
        self.assertEqual(report["stories"][0]["work_after"], "kernel scale")
        self.assertEqual(int(report["origin_ns"]) + report["gaps"][0]["start_ns"], BASE_TIME + 2 * MS)
        self.assertNotIn("--key", str(report))

    def test_the_host_is_not_guessed_at(self):
        report = self.report(self.database())
        self.assertEqual(report["findings"][0]["cause"], "unknown")
        self.assertTrue(report["missing_evidence"])

    def test_markers(self):
        rows = [{"flags": flags, "timestamp": BASE_TIME + at, "id": 1, "objectId": OBJECT, "name": name}
                for flags, at, name in [(2, 2 * MS, 4), (4, 21_900_000, 0)]]
        finding = self.top(self.database(MARKER=rows))
        self.assertEqual((finding["cause"], finding["culprit"]["call"]), ("file_io", "rotate"))

    def test_overhead(self):
        row = {"overheadKind": 1, "objectKind": 2, "objectId": OBJECT,
               "start": BASE_TIME + 2 * MS, "end": BASE_TIME + 21 * MS}
        self.assertEqual(self.top(self.database(OVERHEAD=[row]))["cause"], "jit_compile")

    def test_migrations_are_work_and_faults_are_not(self):
        rows = [{"counterKind": kind, "start": BASE_TIME + at, "end": BASE_TIME + at + MS, "dstId": 0}
                for kind, at in [(1, 5 * MS), (4, 9 * MS)]]
        self.assertEqual(self.report(self.database(UNIFIED_MEMORY_COUNTER=rows))["devices"][0]["idle_ns"], 19 * MS)

    def test_refusals(self):
        path = self.database(MEMSET=[{"start": 1}])
        self.refused("no column 'end'", path, naming=path)
        self.refused("cut short", self.write(path.read_bytes()[:5000]), naming=self.folder)


unittest.main()
