"""Measures the page of a large trace: its size, and the time to draw a frame while zooming in. Not a test."""
import statistics
import sys

from browser import Chromium
from common import SCRATCH, repeated, run

KEYS = ["n", *"-" * 14, *"+" * 14]
# Reading a pixel back waits for the drawing to end.
PRESS = """drawings.at(-1).canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "%s", bubbles: true }));
drawings.at(-1).canvas.getContext("2d").getImageData(0, 0, 1, 1).width"""


def frame_ms(browser, key):
    """The CPU time of the page's thread, which other load on the machine does not stretch."""
    def used():
        return next(m["value"] for m in browser.call("Performance.getMetrics")["metrics"] if m["name"] == "ThreadTime")
    before = used()
    browser.value(PRESS % key)
    return (used() - before) * 1000


for times in map(int, sys.argv[1:]):
    file, events = repeated(times)
    page = SCRATCH / "page.html"
    run("analyze", file, "-o", page)
    browser = Chromium()
    browser.open(page, 1220, 1400)
    browser.call("Performance.enable")
    frames = [frame_ms(browser, key) for key in KEYS * 2]
    browser.close()
    print(f"{events:,} events: {page.stat().st_size / 1e6:.1f} MB; a frame takes {statistics.median(frames):.1f} ms "
          f"(median), {statistics.quantiles(frames, n=10)[-1]:.1f} ms (p90)")
