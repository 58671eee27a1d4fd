"""The HTML report, in a real browser."""
import sys
import unittest

from browser import CHROMIUM, Browser
from common import HOSTILE, PROJECT, SCRATCH, as_json, renamed, run, trace

TIMELINE = "document.querySelector('.lanes canvas')"


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, *arguments, **options):
        file = SCRATCH / f"{self.id()}.html"
        run(*arguments, "-o", file)
        self.assertLess(file.stat().st_size, 5_000_000)
        self.browser.open(file, **options)

    def text(self, selector):
        return self.browser.value(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent).join('|')")

    def zoom(self):
        return self.browser.value(f"d3.zoomTransform({TIMELINE}).k")

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown") + self.browser.seen("Log.entryAdded"), [])
        urls = [event["request"]["url"] for event in self.browser.seen("Network.requestWillBeSent")]
        self.assertEqual([url for url in urls if not url.startswith(("file:", "data:"))], [])

    def test_a_click_on_a_gap_shows_who_waited_for_whom(self):
        self.open("analyze", trace("file-flush"))
        report = as_json("analyze", trace("file-flush"))
        device, gap = report["devices"][0], report["gaps"][2]
        self.browser.value(f"{TIMELINE}.focus()")
        self.browser.press("0")
        box = self.browser.value(f"{TIMELINE}.getBoundingClientRect().toJSON()")
        gutter = self.browser.value("GUTTER")
        share = (gap["end_ns"] - 5e6 - device["start_ns"]) / device["span_ns"]
        self.browser.click(box["x"] + gutter + share * (box["width"] - gutter), box["y"] + 15)
        self.assertIn(f"at {gap['start_ns'] / 1e9:.6f} s", self.text(".story"))
        self.assertRegex(self.text(".story .hop"), r"GPU.*\|pipeline.*pthread_mutex_lock.*\|writer.*fclose")

    def test_the_keyboard_reaches_and_drives_the_timeline(self):
        self.open("analyze", trace("file-flush"))
        for _ in range(40):
            if not self.browser.value(f"document.activeElement === {TIMELINE}"):
                self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="Tab", windowsVirtualKeyCode=9)
        first = self.text(".story")
        self.browser.press("n")
        self.assertNotEqual(self.text(".story"), first)
        self.browser.press("p")
        self.assertEqual(self.text(".story"), first)
        self.browser.press("0")
        self.browser.press("+")
        self.assertAlmostEqual(self.zoom(), 2)

    def test_it_follows_the_theme_and_fits_a_phone(self):
        self.open("analyze", trace("gc-pause"), theme="dark", width=400)
        look = f"[getComputedStyle(document.body).backgroundColor, {TIMELINE}.toDataURL()]"
        dark = self.browser.value(look)
        self.assertEqual(dark[0], "rgb(14, 18, 24)")
        self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), 400)
        self.browser.value("document.querySelector('header button').click()")
        for before, after in zip(dark, self.browser.value(look)):
            self.assertNotEqual(before, after)

    def test_names_stay_text(self):
        self.open("analyze", renamed("<b>hostile", {"writer": HOSTILE}))
        self.assertIn("</script><img", self.text(".chain"))
        self.assertEqual(self.browser.value("[document.images.length, document.title]"),
                         [0, "<b>hostile.sqlite · gapscope"])

    def test_runs_stand_side_by_side(self):
        self.open("compare", trace("file-flush"), trace("file-flush-fixed"))
        lefts = self.browser.value("[...document.querySelectorAll('.lanes')].map(e => e.getBoundingClientRect().x)")
        self.assertGreater(lefts[1] - lefts[0], 500)
        self.assertIn("gone", self.text("tr.good"))

    def test_folders_open_program_by_program(self):
        self.open("compare", PROJECT / "docs/demo/suite/h100", PROJECT / "docs/demo/suite/h200")
        self.browser.value("document.querySelector('.workload summary').click()")
        self.browser.settle()
        self.assertIn("Whole step", self.text(".workload tr.total"))


if not CHROMIUM:
    print("skipped: there is no chromium on PATH (scripts/setup browser)")
    sys.exit(77)
unittest.main()
