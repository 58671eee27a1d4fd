"""What the page of one run says, and that the text report says the same."""
import html
import re

from common import HOSTILE, PROJECT, as_json, renamed, run, trace
from page.case import TIMELINE, PageCase, page_of
from page.programs import RECORDINGS, edited, training, written

LISTED = re.compile(r"^(\d+\. .*?)  +(\S+ \S+) lost · (\S+)", re.M)


class Reading(PageCase):
    def test_the_bar_and_the_cards_have_the_figures_of_the_text(self):
        for file in (training(), RECORDINGS / "graph-straggler-v1.gapscope"):
            self.open("analyze", file)
            text = run("analyze", file).stdout
            listed = LISTED.findall(text)
            legend = zip(*(self.texts(f".legend li > {part}") for part in (".name", ".soft", "b")))
            cards = zip(*(self.texts(f".finding > summary {part}") for part in ("h3", ".cost b", ".percent")))
            self.assertEqual([entry for entry in legend if re.match(r"\d+\. ", entry[0])], listed)
            self.assertEqual({(title, time.removesuffix(" lost"), share) for title, time, share in cards
                              if re.match(r"\d+\. ", title)}, set(listed))
            self.assertIn(self.text("h1"), " ".join(text.split()))
            # The warm-up has a bar of its own, and each is whole.
            totals = self.each(".bar", "[...e.children].reduce((sum, part) => sum + Number(part.style.flexGrow), 0)")
            self.assertEqual([round(total) for total in totals], [1000, 1000])

    def test_no_two_findings_share_a_title_or_a_colour(self):
        def split(report):
            first = report["findings"][0]
            first["lost_ns"] //= 3
            report["findings"] += [{**first, "culprit": {**first["culprit"], "tid": 7}}, first]
        self.open("analyze", edited("namesakes", split))
        titles = [re.sub(r"^\d+\. ", "", title) for title in self.texts(".finding h3")]
        self.assertEqual(len(set(titles)), 4)
        self.assertIn(f"{titles[0]}: writer (7)", titles)
        colours = self.each(".legend .swatch", "getComputedStyle(e).backgroundColor")
        self.assertEqual((len(colours), len(set(colours))), (5, 5))
        self.assertEqual(self.each(".finding", "getComputedStyle(e).borderLeftColor"), colours[1:])

    def test_the_largest_gain_is_in_an_open_card_and_closed_ones_have_figures(self):
        self.open("analyze", trace("file-flush"))
        report = as_json("analyze", trace("file-flush"))
        best = max(report["findings"] + report["observations"], key=lambda one: one["expected_gain"] or 0)
        self.assertFalse(best["headline"])
        self.assertRegex(self.text(".card[open]"), rf"{best['title']}[^|]*gain: [^|]*{best['expected_gain']:.0%}")
        self.assertIn(f"{best['expected_gain']:.0%}", run("analyze", trace("file-flush")).stdout)
        figures = self.texts(".card:not([open]) > summary .end")
        self.assertEqual([bool(re.search(r"\d [µm]?s", figure)) for figure in figures], [True, True])

    def test_a_card_quotes_the_line_and_holds_the_stack(self):
        file = RECORDINGS / "inspected-pool-v1.gapscope"
        self.open("analyze", file)
        culprit = as_json("analyze", file)["findings"][0]["culprit"]
        self.assertEqual(self.texts(".finding .source code")[0], culprit["source"])
        self.click(".finding .source + .fold summary")
        self.assertTrue(self.each(".finding .frames .own", "e.checkVisibility()")[0])
        self.assertIn(culprit["location"].split("/")[-1], self.texts(".finding .frames .own")[0])
        self.assertIn(culprit["stack"][-1]["function"], self.each(".finding .frames", "e.lastChild.textContent")[0])

    def test_the_flame_graph_divides_idle_time_among_lines(self):
        self.open("analyze", training())
        for _ in self.each_width():
            boxes = dict(zip((text.split()[0] for text in self.texts(".flame .own")), self.boxes(".flame .own")))
            self.assertEqual(boxes.keys(), {"main", "load", "report", "save"})  # set_up is of the warm-up
            self.assertAlmostEqual(boxes["load"]["width"] / boxes["report"]["width"], 3, delta=0.1)
            self.assertGreater(boxes["load"]["y"], boxes["main"]["y"])
        self.click(".flame .own", list(boxes).index("load"))
        self.assertRegex(self.text(".flame-about"), r"load \(train.py:20\): 35\d ms")
        self.assertEqual([box["width"] for box in self.boxes(".flame .own")], [self.boxes(".flame")[0]["width"]] * 2)

    def test_a_hang_is_a_picture_of_its_chain(self):
        file = RECORDINGS / "uneven-ranks-v1.gapscope"
        self.open("analyze", file)
        chain = as_json("analyze", file)["findings"][0]["chain"]
        self.assertEqual(self.texts(".hang .source code"), [hop["source"] for hop in chain])
        self.assertEqual(self.texts(".hang .badge"), ["rank 1", "rank 0"])
        self.assertEqual(self.each(".hang .stop", "e.classList.contains('at-fault')"), [False, False, True])
        self.assertEqual(self.boxes(".back"), [])
        for width in self.each_width():
            self.assert_nothing_sticks_out(width)

    def test_a_deadlock_has_an_arrow_back_to_the_start_of_its_cycle(self):
        def deadlock(report):
            finding = report["findings"][0]
            finding["chain"].append({**finding["chain"][1], "tid": 7})
            finding.update(cause="deadlock", hang=True, cycle_start=1)
            report["verdict"] = "hung"
        self.open("analyze", edited("deadlock", deadlock))
        self.assertEqual(self.each(".hang .stop", "e.classList.contains('at-fault')"), [False, False, True, True])
        for _ in self.each_width():
            (*_, first, last), (arrow,) = self.boxes(".hang .stop"), self.boxes(".back")
            self.assertTrue(first["top"] < arrow["top"] < first["bottom"])
            self.assertTrue(last["top"] < arrow["bottom"] < last["bottom"])

    def test_a_released_report_still_gives_a_page(self):
        self.open("analyze", PROJECT / "tests/data/reports/schema-1.json")
        self.assertIn("longest gap", self.texts(".finding button")[0])
        self.assertRegex(self.text(".position"), r"^\d+ of \d+")

    def test_names_stay_text(self):
        self.open("analyze", renamed("<b>hostile", {"writer": HOSTILE}))
        self.assertIn("</script><img", self.text(".chain"))
        self.assertEqual(self.browser.value("[document.images.length, document.title]"),
                         [0, "<b>hostile.sqlite · gapscope"])

    def look(self):
        return self.each("body", "getComputedStyle(e).backgroundColor") + self.each(TIMELINE, "e.toDataURL()")

    def test_the_chosen_theme_outlasts_a_reload(self):
        self.open("analyze", training())
        light = self.look()
        self.click("header button")
        for before, after in zip(light, self.look()):
            self.assertNotEqual(before, after)
        self.open("analyze", training())
        self.assertEqual(self.look()[0], "rgb(14, 18, 24)")
        self.click("header button")
        self.assertEqual((self.look()[0], self.browser.value("localStorage.length")), (light[0], 0))
        if hasattr(self.browser, "prefer_theme"):
            self.addCleanup(self.browser.prefer_theme, "light")
            self.browser.prefer_theme("dark")
            self.browser.settle()
            self.assertEqual(self.look()[0], "rgb(14, 18, 24)")

    def test_it_works_in_a_notebooks_sandboxed_frame(self):
        probe = """<script>document.querySelector("header button").click();
            parent.postMessage([document.documentElement.dataset.theme, document.querySelector("h1").textContent], "*");
            </script>"""
        page = html.escape(page_of("analyze", training()).read_text() + probe)
        self.browser.open(written("notebook.html", f"""<!doctype html><meta charset="utf-8">
            <script>const told = new Promise((resolve) => (onmessage = (event) => resolve(event.data)));</script>
            <iframe sandbox="allow-scripts" width="1000" height="800" srcdoc="{page}"></iframe>"""))
        theme, headline = self.browser.value("told")
        self.assertEqual(theme, "dark")
        self.assertIn(headline, " ".join(run("analyze", training()).stdout.split()))
