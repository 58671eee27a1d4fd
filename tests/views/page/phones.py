"""The page of one run on a narrow screen."""
import re

from common import trace
from page.case import TIMELINE, PageCase
from page.programs import RECORDINGS, training

# The numbers in sight whose units lie on another line.
TORN = r"""(() => {
  const torn = [], nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (nodes.nextNode()) {
    const node = nodes.currentNode;
    if (node.parentElement.closest("script, code") || !node.parentElement.checkVisibility()) continue;
    for (const { 0: text, index } of node.data.matchAll(/[\d.,]*\d\s([nµm]?s|[kMG]B)\b/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) torn.push(text);
    }
  }
  return torn;
})()"""


class Phones(PageCase):
    def test_numbers_stay_with_their_units(self):
        self.open("analyze", training(), width=390)
        for width in range(300, 390, 10):
            self.each("main", f"e.style.width = '{width}px'")
            self.assertEqual(self.browser.value(TORN), [])

    def test_nothing_is_cut(self):
        self.open("analyze", RECORDINGS / "graph-straggler-v1.gapscope", width=390)
        self.each("details", "e.open = true")
        for width in self.each_width():
            self.assert_nothing_sticks_out(width)
            for canvas in (TIMELINE, ".ranks canvas"):
                room = self.boxes(canvas)[0]["width"]
                self.assertEqual([one for one in self.written(canvas) if one["left"] < 0 or one["right"] > room], [])
            self.assertLessEqual(set(self.timeline("t.rows.map(({ lane }) => lane.name)")),
                                 {one["text"] for one in self.written(TIMELINE)})

    def test_the_axis_has_no_more_digits_than_it_needs(self):
        self.open("analyze", trace("file-flush"), width=390)
        self.timeline("t.show(t.whole.domain())")
        for _ in range(9):
            ticks = [one for one in self.written(TIMELINE) if re.fullmatch(r"[\d.]+ s", one["text"])]
            start, end = self.timeline("t.x.domain()")
            self.assertGreater(len(ticks), 1)
            self.assertGreater(10 ** (9 - len(ticks[0]["text"][:-2].partition(".")[2])), (end - start) / 50)
            self.assertTrue(all(left["right"] < right["left"] for left, right in zip(ticks, ticks[1:])))
            self.timeline("t.move(3)")

    def test_a_swipe_scrolls_the_page_and_fingers_pan_and_zoom(self):
        self.open("analyze", training(), width=390)
        self.assertEqual(self.each(TIMELINE, "getComputedStyle(e).touchAction"), ["pan-y"])
        if not hasattr(self.browser, "swipe"):
            return  # Firefox's driver makes touch events that never scroll

        def swipe(*strokes):
            y = self.reveal(TIMELINE)["y"] + 60
            before = self.timeline("[scrollY, ...t.x.domain()]")
            self.browser.swipe(*((x, y, dx, dy) for x, dx, dy in strokes))
            scroll, start, end = self.timeline("[scrollY, ...t.x.domain()]")
            length = before[2] - before[1]
            return scroll - before[0], (start - before[1]) / length, (end - start) / length
        scrolled, moved, _ = swipe((250, -100, 0))
        self.assertEqual(scrolled, 0)
        self.assertAlmostEqual(moved, 100 / self.boxes(TIMELINE)[0]["width"], delta=0.05)
        self.assertAlmostEqual(swipe((150, -50, 0), (250, 50, 0))[2], 0.5, delta=0.05)
        scrolled, moved, _ = swipe((200, 0, -150))
        self.assertGreater(scrolled, 50)
        self.assertAlmostEqual(moved, 0)
