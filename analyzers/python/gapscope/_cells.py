"""Hands the recorder the text of code that has no file: a notebook's cells, and what was typed at a prompt."""
import json
import linecache
import sys
from pathlib import Path


def _cell_numbers() -> dict[str, int]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return dict(getattr(getattr(shell, "compile", None), "_filename_map", {}))


def copy_cells(folder: Path) -> Path:
    """Returns the index of the copies. Each is named as the report should call it."""
    numbers = _cell_numbers()
    copies = {}
    for file in list(linecache.cache):
        if file in numbers or file.startswith(("<python-input-", "<stdin>")):
            copy = folder / (f"In[{numbers[file]}]" if file in numbers else file.strip("<>"))
            copy.write_text("".join(linecache.getlines(file)), encoding="utf-8", errors="replace")
            copies[file] = str(copy)
    index = folder / "copies.json"
    index.write_text(json.dumps(copies))
    return index
