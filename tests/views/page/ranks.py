"""The page of a job with many ranks."""
from pathlib import Path

from common import as_json
from page.case import PageCase
from page.programs import job

PLOT = ".ranks canvas"


def count_of_runs(row, name):
    return sum(before != after == name for before, after in zip(row, row[1:]))


class Ranks(PageCase):
    def rows(self):
        """The colours along each row of the plot, with those of the mark beneath it."""
        column = self.colours_down(PLOT, 3, "busy")
        tops = [y for y in range(1, len(column)) if not column[y - 1] and all(column[y:y + 10])]
        return [(top, self.colours(PLOT, top + 11, "busy", "idle", "waiting"), self.colours(PLOT, top + 26, "bad"))
                for top in tops]

    def test_the_late_rank_leads(self):
        self.open("analyze", job(6, 4))
        report = as_json("analyze", job(6, 4))
        straggler = report["observations"][0]
        self.assertEqual(self.texts(".card[open] h3")[0], straggler["title"])
        self.assertLess(self.boxes(".card")[0]["y"], self.boxes(".panel")[0]["y"])
        self.assertEqual(self.texts("option:checked"), ["Rank 4 (late)"])
        self.assertEqual(self.timeline("t.selected.finding.cause"), "gc_pause")
        waiting = straggler["cost_ns"] / sum(device["span_ns"] for device in report["devices"])
        legend = dict(zip(self.texts(".legend .name"), self.texts(".legend b")))
        self.assertEqual(legend["Waiting for a late rank"], f"{waiting:.0%}")
        self.assertLess(int(legend["Working"][:-1]), 100 * (1 - waiting))

    def test_a_hang_in_a_collective_marks_the_missing_rank(self):
        self.open("analyze", Path(__file__).parents[2] / "data/recordings/uneven-ranks-v1.gapscope")
        self.assertRegex(self.each(PLOT, "e.ariaLabel")[0], "^Rank 0: has not entered.* Rank 1: stuck")
        column = self.colours_down(PLOT, 600, "idle", "bad", "waiting")
        self.assertEqual(list(dict.fromkeys(filter(None, column))), ["idle", "bad", "waiting"])

    def test_lateness_can_be_seen_against_time(self):
        self.open("analyze", job(6, 4))
        for width in self.each_width():
            (_, late, marks), *others = self.rows()
            self.assertEqual((count_of_runs(late, "idle"), count_of_runs(marks, "bad"), len(others)), (8, 8, 5))
            self.assertNotIn("waiting", late)
            for _, row, _ in others:
                # Although the ranks' clocks are hours apart.
                both = sum(one == "waiting" and mark == "bad" for one, mark in zip(row, marks))
                self.assertGreater(both, 0.8 * row.count("waiting"))
                self.assertEqual(count_of_runs(row, "waiting"), 8)
            self.assert_nothing_sticks_out(width)
        box = self.reveal(PLOT)
        self.browser.click(box["x"] + 200, box["y"] + others[-1][0] + 11)
        self.assertEqual(self.texts(".timeline h2"), ["Timeline of rank 5"])

    def test_a_large_job_is_folded(self):
        self.open("analyze", job(20, 13))
        names = [one["text"] for one in self.written(PLOT) if one["left"] == 0]
        self.assertEqual(names, ["Rank 13", "The other 19 ranks"])
        self.assertEqual(count_of_runs(self.rows()[1][1], "waiting"), 8)
        self.assertEqual(len(self.texts("option")), 20)
