"""The two plots, and the ways of going from gap to gap."""
import re

from common import as_json, trace
from page.case import TIMELINE, PageCase
from page.programs import edited, training

GAP_PLOT = ".pictures .panel:first-child canvas"


class Timeline(PageCase):
    def test_a_click_on_a_gap_shows_who_waited_for_whom(self):
        self.open("analyze", trace("file-flush"))
        gaps = as_json("analyze", trace("file-flush"))["gaps"]
        for gap, _ in zip(gaps[2:], self.each_width()):
            self.click(".timeline button[title^=Whole]")
            self.click_timeline("GPU idle", gap["end_ns"] - 15e6)
            self.assertIn(f"at {gap['start_ns'] / 1e9:.6f} s", self.text(".story"))
            self.assertRegex(self.text(".story .hop"), r"GPU.*\|pipeline.*pthread_mutex_lock.*\|writer.*fclose")

    def test_a_click_on_a_threads_bar_leaves_the_view_alone(self):
        self.open("analyze", trace("file-flush"))
        before = self.timeline("[t.selected.start, t.x.domain()]")
        for lane in ("writer", "pipeline", "Kernels"):
            self.click_timeline(lane, before[0] - 1e6)  # there are tiny gaps right above
            self.assertEqual(self.timeline("[t.selected.start, t.x.domain()]"), before)

    def test_each_card_shows_the_worst_that_it_names(self):
        for file in (training(), trace("gc-pause")):
            self.open("analyze", file)
            self.each("details", "e.open = true")
            findings = {one["title"]: one for one in reversed(as_json("analyze", file)["findings"])}
            titles, summaries = self.texts(".finding h3"), self.texts(".finding > summary + p")
            self.assertEqual(len(self.texts(".finding button")), len(titles))
            for i, (title, summary, label) in enumerate(zip(titles, summaries, self.texts(".finding button"))):
                worst = re.search(r"\((.*)\)", label)[1]
                self.assertIn(worst, summary)
                self.click(".finding button", i)
                self.assertIn(worst, self.text(".story .worst"))
                stall = findings[re.sub(r"^\d+\. ", "", title)]["worst_stall"]
                self.assertEqual(self.timeline("[t.shaded.start, t.shaded.end]"), [stall["start_ns"], stall["end_ns"]])

    def test_a_worst_gap_that_is_not_listed_can_be_shown_too(self):
        file = edited("unchanged", lambda report: None)
        self.open("analyze", file)
        report = as_json("analyze", file)
        self.assertEqual({gap["finding"] for gap in report["gaps"]}, {0})
        self.click(".finding:not([open]) summary")
        self.click(".finding button", 1)
        self.assertEqual(self.timeline("t.selected.start"), report["findings"][1]["worst_stall"]["gap_start_ns"])

    def test_stepping_counts_the_gaps_and_stops_at_the_ends(self):
        self.open("analyze", trace("file-flush"))
        starts = [gap["start_ns"] for gap in as_json("analyze", trace("file-flush"))["gaps"]]

        def state():
            return self.text(".position b"), self.timeline("t.selected.start")
        self.click(".finding button")
        for _ in starts:
            self.browser.press("p")
        self.assertEqual(state(), ("1 of 5", starts[0]))
        self.click(".timeline button[title^=Next]")
        self.assertEqual(state(), ("2 of 5", starts[1]))
        for place in (3, 4, 5, 5):  # with the focus still on the button
            self.browser.press("n")
            self.assertEqual(state(), (f"{place} of 5", starts[place - 1]))
        self.assertEqual(self.each(".controls [aria-disabled]", "e.ariaDisabled"), ["false", "true"])

    def test_the_keyboard_reaches_and_drives_the_timeline(self):
        self.open("analyze", training())
        for _ in range(40):
            if not self.each(TIMELINE, "e === document.activeElement")[0]:
                self.browser.press("Tab")
        self.browser.press("0")
        self.browser.press("+")
        self.assertAlmostEqual(self.each(TIMELINE, "d3.zoomTransform(e).k")[0], 2)
        self.browser.press("0")
        self.browser.press("Enter")
        self.assertEqual(self.timeline("t.selected.length"),
                         as_json("analyze", training())["devices"][0]["longest_gap_ns"])

    def test_zoomed_in_the_idle_lane_is_blank_only_where_the_gpu_is_busy(self):
        file = trace("launch-bound")
        report = as_json("analyze", file)
        device = report["devices"][0]
        self.open("analyze", file, "--min-gap", f"{report['findings'][0]['stalls']['median_ns']}ns")
        self.assertIn("holds the longest", self.text(".pictures"))
        # Where the page lists fewest gaps, in a view that is too close for the bins.
        length = device["span_ns"] // 200
        start = self.timeline(f"""(() => {{
          const starts = Array.from({{ length: 180 }}, (_, i) => {device["start_ns"]} + (i + 10) * {length});
          const listed = (from) => gapsIn(steeredPanels.gaps, from, from + {length}).length;
          const first = starts.sort((a, b) => listed(a) - listed(b))[0];
          return t.show([first, first + {length}]), first;
        }})()""")
        part = as_json("analyze", file, "--from", f"{start}ns", "--to", f"{start + length}ns")["devices"][0]
        row = self.colours(TIMELINE, self.lane_middle("GPU idle") + 10, "well")
        self.assertGreater(part["idle_ns"], length / 4)
        self.assertAlmostEqual(row.count("well") / len(row), part["busy_ns"] / length, delta=0.08)

    def test_what_the_page_cannot_know_is_hatched(self):
        file = edited("unchanged", lambda report: None)
        self.open("analyze", file)
        self.timeline("t.show([t.selected.start - 2e6, t.selected.start - 1e6])")
        y = self.lane_middle("GPU idle")
        inked = self.each(TIMELINE, f"[...e.getContext('2d').getImageData(0, {round(y)}, 700, 1).data]"
                                    ".filter((alpha, i) => i % 4 === 3 && alpha > 0).length")[0]
        self.assertTrue(100 <= inked <= 400, inked)
        self.assertIn("does not hold", self.timeline("t.rows[0].lane.tipAt(t.x.invert(50), t.slack())"))

    def test_phases_and_the_warm_up_are_marked_in_both_plots(self):
        self.open("analyze", training())
        device = as_json("analyze", training())["devices"][0]
        main, saving = device["phases"]
        self.click(".timeline button[title^=Whole]")
        for canvas in (GAP_PLOT, TIMELINE):
            self.assertLessEqual({"warm-up", main["name"]}, {one["text"] for one in self.written(canvas)})
            band = [name for name in self.colours(canvas, 2, "warm-up", "phase-0", "well") if name]
            self.assertAlmostEqual(band.count("warm-up") / len(band), device["warm_up"]["span_ns"] / device["span_ns"],
                                   delta=0.02)
            self.assertEqual(sum(a != b == "phase-0" for a, b in zip(band, band[1:])), saving["count"])
        self.assertIn(saving["name"], self.text(".pictures .key"))

    def test_ctrl_and_the_wheel_zoom(self):
        self.open("analyze", trace("file-flush"))
        before = self.timeline("t.slack()")
        self.each(TIMELINE, "e.dispatchEvent(new WheelEvent('wheel', { deltaY: -200, ctrlKey: true }))")
        self.assertLess(self.timeline("t.slack()"), before)
