"""The HTML pages, in a real browser. usage: page_test.py Chromium|Firefox [unittest's options]"""
import contextlib
import sys
import unittest

import browser
from page.case import PageCase
from page.comparisons import Comparisons  # noqa: F401
from page.phones import Phones  # noqa: F401
from page.ranks import Ranks  # noqa: F401
from page.reading import Reading  # noqa: F401
from page.timeline import Timeline  # noqa: F401

kind = getattr(browser, sys.argv.pop(1))
if not kind.PROGRAM:
    print(f"skipped: there is no {kind.__name__} on PATH (scripts/setup browser)")
    sys.exit(77)
with contextlib.closing(kind()) as PageCase.browser:
    unittest.main()
