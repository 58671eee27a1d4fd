"""What the page's tests share: one browser, and ways to read and to work the page."""
import functools
import hashlib
import json
import unittest

from common import SCRATCH, run

WIDTHS = (390, 1280)
TIMELINE = ".timeline canvas"

# Draws a canvas again, and notes each text with its left and right edge.
WRITTEN = """(() => {
  const drawing = drawings.find(({ canvas }) => canvas.isConnected && canvas === document.querySelector(%s));
  const pen = drawing.canvas.getContext("2d"), texts = [];
  pen.fillText = (text, x) => {
    const { width } = pen.measureText(text), left = x - width * { right: 1, center: 0.5 }[pen.textAlign] || x;
    if (text) texts.push({ text: text.replaceAll("\\u00a0", " "), left, right: left + width });
  };
  drawing.draw();
  delete pen.fillText;
  drawing.draw();
  return texts;
})()"""

# For each pixel in one row or column of a canvas: the name of the style sheet's colour that it has, or null.
COLOURS = """(() => {
  const canvas = document.querySelector(%s), names = %s;
  const row = canvas.getContext("2d").getImageData(%s).data;
  const probe = document.createElement("canvas").getContext("2d");
  const wanted = names.map((name) => {
    probe.fillStyle = colour(name);
    probe.fillRect(0, 0, 1, 1);
    return probe.getImageData(0, 0, 1, 1).data.join();
  });
  const nameAt = (x) => names[wanted.indexOf(row.slice(4 * x, 4 * x + 4).join())] ?? null;
  return Array.from({ length: row.length / 4 }, (_, x) => nameAt(x));
})()"""


@functools.cache
def page_of(*arguments):
    file = SCRATCH / f"{hashlib.sha1(repr(arguments).encode()).hexdigest()}.html"
    run(*arguments, "-o", file)
    assert file.stat().st_size < 5_000_000
    return file


class PageCase(unittest.TestCase):
    browser = None

    def tearDown(self):
        complaints = self.browser.complaints()
        self.browser.events.clear()
        self.assertEqual(complaints, [])

    def open(self, *arguments, width=1280):
        self.browser.open(page_of(*arguments), width)

    def each_width(self):
        for width in WIDTHS:
            self.browser.resize(width)
            self.browser.settle()
            yield width

    def each(self, selector, expression):
        """The expression's value for each element `e`."""
        return self.browser.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")

    def texts(self, selector):
        return [text.replace("\u00a0", " ") for text in self.each(selector, "e.textContent")]

    def text(self, selector):
        return "|".join(self.texts(selector))

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def reveal(self, selector, index=0):
        """Scrolls to an element, and returns its box."""
        element = f"document.querySelectorAll({json.dumps(selector)})[{index}]"
        return self.browser.value(
            f"({element}.scrollIntoView({{ block: 'center' }}), {element}.getBoundingClientRect().toJSON())")

    def click(self, selector, index=0):
        box = self.reveal(selector, index)
        self.browser.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def written(self, selector):
        return self.browser.value(WRITTEN % json.dumps(selector))

    def colours(self, selector, y, *names):
        return self.browser.value(
            COLOURS % (json.dumps(selector), json.dumps(names), f"0, {round(y)}, canvas.width, 1"))

    def colours_down(self, selector, x, *names):
        return self.browser.value(COLOURS % (json.dumps(selector), json.dumps(names), f"{x}, 0, 1, canvas.height"))

    def timeline(self, expression):
        """The expression's value, with the timeline as `t`."""
        return self.browser.value(f"((t) => {expression})(steeredPanels.timeline)")

    def lane_middle(self, name):
        return self.timeline(f"t.rows.filter(({{ lane }}) => lane.name.startsWith({json.dumps(name)}))"
                             ".map(({ lane, top }) => top + lane.height / 2)[0]")

    def click_timeline(self, lane, time):
        box = self.reveal(TIMELINE)
        self.browser.click(box["x"] + self.timeline(f"t.x({time})"), box["y"] + self.lane_middle(lane))

    def assert_nothing_sticks_out(self, width):
        outside = self.each("main *", f"""e.checkVisibility() && !e.closest(".flame button span, .view-mark")
            && (e.getBoundingClientRect().right > {width} || e.getBoundingClientRect().left < 0) && e.outerHTML""")
        self.assertEqual([html[:200] for html in outside if html], [])
        self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), width)
