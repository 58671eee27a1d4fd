"""The page of a comparison."""
import json
import shutil

from common import PROJECT, SCRATCH, as_json, trace
from page.case import PageCase
from page.programs import written

SUITE = PROJECT / "docs/demo/suite"


def as_pytorch_names_it(name, worker):
    return shutil.copy(trace(name), SCRATCH / f"gpu-017.cluster.local_{worker}.1735461234567890123.pt.trace.sqlite")


class Comparisons(PageCase):
    def assert_tables_are_whole(self):
        cut = self.each(".table :is(th, td)", """e.checkVisibility() && (e.scrollWidth > e.clientWidth + 1
            || e.getBoundingClientRect().right > e.closest(".table").getBoundingClientRect().right + 1)""")
        self.assertEqual((any(cut), len(cut) > 30), (False, True))
        self.assertTrue(all(self.each("td.key-cell:not(:empty)", "e.checkVisibility()")))

    def test_long_names_and_narrow_screens_hide_nothing(self):
        files = as_pytorch_names_it("tiny-copies", 412233), as_pytorch_names_it("tiny-copies-fixed", 419871)
        self.open("compare", *files)
        self.assertEqual(self.texts(".run-names li"), [f"Run A{files[0].stem}", f"Run B{files[1].stem}"])
        self.assertRegex(self.text("h1"), "Run B.*Run A")
        self.assertEqual(self.boxes(".stacked"), [])
        first, second = self.boxes(".timeline")
        self.assertEqual((first["y"], first["right"] < second["x"]), (second["y"], True))
        for width in (1280, 880, 600, 390):
            self.browser.resize(width)
            self.browser.settle()
            self.assert_tables_are_whole()
            self.assert_nothing_sticks_out(width)

    def test_plots_and_cards_name_their_run_and_times_their_unit(self):
        self.open("compare", trace("launch-bound"), trace("launch-bound-fixed"))
        tags = self.each(".side", "[...e.querySelectorAll('.panel, .card')].map((one) => "
                                  "one.querySelector('.head .run-tag')?.textContent)")
        self.assertEqual([set(side) for side in tags], [{"launch-bound"}, {"launch-bound-fixed"}])
        self.assertEqual([caption.endswith("per step") for caption in self.texts(".caption")], [True] * 3)
        self.assertIn("gone", self.text("tr.good"))
        self.assertEqual(len(self.boxes(".outcome.good")), 1)

    def test_a_fix_that_gains_nothing_is_not_green(self):
        before = as_json("analyze", trace("tiny-copies"))
        # The idle time stays, under another cause.
        after = json.dumps(before).replace('"tiny_copies"', '"host_compute"')
        self.open("compare", written("a-rather-long-name-of-a-job.before.json", json.dumps(before)),
                  written("a-rather-long-name-of-a-job.after.json", after))
        self.assertEqual(self.each(".outcome", "e.className"), ["outcome bad"])
        self.assertNotEqual(*(self.each(one, "getComputedStyle(e).backgroundColor")[0] for one in (".outcome", ".fix")))
        self.assertEqual(self.texts(".run-names .run-tag"), ["before", "after"])

    def test_folders_open_program_by_program(self):
        self.open("compare", SUITE / "h100", SUITE / "h200")
        self.click(".workload summary")
        for width in self.each_width():
            self.assertEqual(len(self.texts(".workload tr.total")), 1)
            self.assert_tables_are_whole()
            self.assert_nothing_sticks_out(width)
