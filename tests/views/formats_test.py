"""Each output format is saved, read again, and held against the JSON report."""
import collections
import csv
import json
import re
import sqlite3
import unittest

from common import HOSTILE, SAMPLES, SCRATCH, as_json, odd_name, renamed, repeated, run, trace
from page.programs import RECORDINGS, training


def saved(file, ending, *options):
    output = SCRATCH / f"report{ending}"
    run("analyze", file, "-o", output, *options)
    return output


def edited(report):
    file = SCRATCH / "edited.json"
    file.write_text(json.dumps(report))
    return file


def read_csv(file):
    with open(file, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def read_page(file):
    return json.loads(re.search(r'type="application/json">(.*?)</script', file.read_text(), re.S)[1])


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def fields(data):
    at = 0
    while at < len(data):
        key, at = varint(data, at)
        value, at = (8, at) if key & 7 == 1 else varint(data, at)
        if key & 7:
            value, at = data[at:at + value], at + value
        yield key >> 3, value


def read_perfetto(file):
    """Slices as (start, end, name) by track, and each flow's marks as (time, track)."""
    tracks, names = {}, {}
    begun, slices, flows = (collections.defaultdict(list) for _ in range(3))
    for _, data in fields(file.read_bytes()):
        packet = dict(fields(data))
        if 60 in packet:
            track = dict(fields(packet[60]))
            tracks[track[1]] = (track.get(2) or dict(fields(track.get(4, b""))).get(5, b"")).decode()
            continue
        for _, entry in fields(packet.get(12, b"")):
            names[dict(fields(entry))[1]] = dict(fields(entry))[2].decode()
        event = dict(fields(packet[11]))
        if event[9] == 1:
            begun[event[11]].append((packet[8], names[event[10]]))
        elif event[9] == 2:
            start, name = begun[event[11]].pop()
            slices[tracks[event[11]]].append((start, packet[8], name))
        else:
            flows[event.get(47) or event[48]].append((packet[8], tracks[event[11]]))
    assert not any(begun.values())
    return slices, flows


class Formats(unittest.TestCase):
    def test_seeded_names_and_windows_survive_every_format(self):
        for seed in range(3):
            with self.subTest(seed=seed):
                name = odd_name(seed)
                file = renamed("seeded", {"writer": name})
                window = ("--from", f"{1300 + 450 * seed}ms", "--to", f"{1950 + 450 * seed}ms")
                report = json.loads(saved(file, ".json", *window).read_text())
                gaps = [(gap["start_ns"], gap["end_ns"]) for gap in report["gaps"]]
                self.assertTrue(gaps)
                self.assertIn(name, saved(file, ".txt", *window).read_text())
                rows = read_csv(saved(file, ".CSV", *window))
                self.assertEqual([(int(row["start_ns"]), int(row["end_ns"])) for row in rows], gaps)
                self.assertEqual({(row["cause"], row["culprit_thread"]) for row in rows}, {("file_io", name)})
                page = read_page(saved(file, ".html", *window))["run"]
                self.assertEqual([(gap[1], gap[1] + gap[2]) for gap in page["gaps"] if gap[2] >= 1e6], gaps)
                self.assertTrue(page["findings"][0]["chain"][-1]["thread"].startswith(name))
                slices, flows = read_perfetto(saved(file, ".pftrace", *window))
                lengths = [end - start for start, end, _ in slices["GPU 0: explained gaps"]]
                self.assertEqual(lengths, [end - start for start, end in gaps])
                self.assertEqual(len(flows), len(gaps))
                for marks in flows.values():
                    self.assertEqual([track for _, track in marks], [name, "pipeline", "GPU 0: explained gaps"])
                    self.assertEqual([time for time, _ in marks], sorted(time for time, _ in marks))

    def test_perfetto_holds_all_gpu_work(self):
        slices, _ = read_perfetto(saved(trace("copy-overlap-fixed"), ".pftrace"))
        work = [end - start for track in slices if ": stream" in track for start, end, _ in slices[track]]
        database = sqlite3.connect(trace("copy-overlap-fixed"))
        recorded = [length for kind in ("KERNEL", "MEMCPY")
                    for length, in database.execute(f"SELECT end - start FROM CUPTI_ACTIVITY_KIND_{kind}")]
        self.assertEqual(sorted(work), sorted(recorded))

    def test_the_page_stays_small_when_the_trace_outgrows_it(self):
        file = saved(repeated(6)[0], ".html")
        page = read_page(file)["run"]
        work = page["devices"][0]["work"]
        self.assertLess(file.stat().st_size, 5_000_000)
        self.assertGreater(page["devices"][0]["gapCount"], 150_000)
        self.assertLessEqual(len(work["numbers"]), 3 * 100_000)
        stalls = {i: gap[1] for i, gap in enumerate(page["gaps"]) if gap[2] > 20e6}
        self.assertEqual(len(stalls), 30)
        self.assertLessEqual(stalls.keys(), {story["gap"] for story in page["stories"]})
        for time in stalls.values():
            self.assertTrue(any(start < time < end for start, end in work["known"]))

    def test_csv_can_list_every_gap(self):
        device = as_json("analyze", trace("file-flush"))["devices"][0]
        rows = read_csv(saved(trace("file-flush"), ".csv", "--min-gap", "0"))
        self.assertGreater(len(rows), 10_000)
        self.assertEqual(sum(int(row["length_ns"]) for row in rows), device["idle_ns"])
        self.assertIn("--min-gap 0", run("analyze", trace("tiny-copies"), "--format", "csv").stderr)

    def test_csv_holds_no_formula_and_keeps_its_columns(self):
        row = read_csv(saved(renamed("hostile", {"writer": HOSTILE}), ".csv"))[0]
        self.assertTrue(row["culprit_thread"].startswith("'=</script>"))
        released = list(read_csv(SAMPLES / "gaps.csv")[0])
        self.assertEqual(list(row)[:len(released)], released)

    def test_a_saved_report_gives_the_other_formats(self):
        report = as_json("analyze", trace("file-flush"))
        report["gaps"][0]["cause"] = "=a,b"
        file = edited(report)
        self.assertEqual(read_csv(saved(file, ".csv"))[0]["cause"], "'=a,b")
        self.assertEqual(len(read_page(saved(file, ".html"))["run"]["gaps"]), 5)
        self.assertEqual(len(read_perfetto(saved(file, ".pftrace"))[0]["GPU 0: explained gaps"]), 5)

    def test_a_saved_report_may_lack_titles_and_hold_new_words(self):
        report = as_json("analyze", trace("file-flush"), "--gap", "1")
        report["stories"][0]["threads"][0]["role"] = "witness"
        self.assertIn(": witness", saved(edited(report), ".txt").read_text())
        del report["stories"], report["findings"][0]["title"]
        self.assertIn("1. File I/O ", saved(edited(report), ".txt").read_text())
        self.assertEqual(read_perfetto(saved(edited(report), ".pftrace"))[0]["GPU 0: explained gaps"][0][2], "File I/O")

    def test_text_and_page_word_a_finding_alike(self):
        report = as_json("analyze", trace("file-flush"))
        logged = {"pid": 1, "tid": 0, "thread": "your log", "call": "wait for camera"}
        report["findings"][0].update(cause="input_wait", chain=[logged])
        text = saved(edited(report), ".txt").read_text()
        card = read_page(saved(edited(report), ".html"))["run"]["findings"][0]
        self.assertIn("GPU ← 'wait for camera' in your log", text)
        self.assertEqual(card["chain"], [{"thread": "your log", "doing": "'wait for camera'"}])
        self.assertIn("if input can come faster", card["gain"])
        self.assertIn(card["gain"], text)

    def test_each_finding_says_where_its_worst_stall_is(self):
        bursts = 0
        for file in (training(), trace("gc-pause"), trace("cpu-contention"), trace("launch-bound")):
            report = as_json("analyze", file, "--min-gap", "0")
            for finding in report["findings"]:
                stall, worst = finding["worst_stall"], finding["stalls"]["worst_ns"]
                idle = as_json("analyze", file, "--from", f"{stall['start_ns']}ns", "--to", f"{stall['end_ns']}ns")
                self.assertGreaterEqual(idle["devices"][0]["idle_ns"], worst)
                self.assertGreaterEqual((stall["gap_end_ns"] - stall["gap_start_ns"]) * stall["gap_count"], worst)
                bursts += stall["gap_count"] > 1
        self.assertGreater(bursts, 0)

    def test_the_gap_that_the_text_offers_is_the_worst(self):
        report = as_json("analyze", training())
        numbers = re.findall(r"--gap (\d+)", run("analyze", training()).stdout)
        self.assertGreater(len(numbers), 1)
        for number, finding in zip(numbers, (one for one in report["findings"] if not one["warm_up"])):
            self.assertEqual(report["gaps"][int(number) - 1]["start_ns"], finding["worst_stall"]["gap_start_ns"])

    def test_stacks_leave_out_the_library_that_started_the_program(self):
        findings = as_json("analyze", RECORDINGS / "graph-straggler-v1.gapscope")["findings"]
        first = next(one for one in findings if not one["warm_up"])
        self.assertIn("multiprocessing", str(first["culprit"]["stack"]))
        self.assertNotIn("multiprocessing", str(first["stacks"]))
        frame = first["stacks"][0]["frames"][0]
        self.assertEqual(f"{frame['file']}:{frame['line']}", first["culprit"]["location"])

    def test_the_strip_has_a_peak_for_each_stall(self):
        strip = re.search("^[▁-█]+", run("analyze", trace("file-flush")).stdout, re.M)[0]
        self.assertEqual(len(re.findall("[▃-█]+", strip)), len(as_json("analyze", trace("file-flush"))["gaps"]))


unittest.main()
