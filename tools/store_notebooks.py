"""Run notebooks (by default all) and store them as GitHub shows them best, with a line on each.

An explorer is stored as its still picture, with no widget state.
"""

import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"


def store(path: Path) -> str:
    """Run one notebook in an empty folder, write it back, and describe it."""
    notebook, start = nbformat.read(path, as_version=4), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        options = {"store_widget_state": False, "record_timing": False, "timeout": 900}
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    notebook.metadata.pop("widgets", None)
    shown = [o.data for cell in notebook.cells for o in cell.get("outputs", []) if "data" in o]
    for data in shown:
        data.pop(WIDGET, None)
    nbformat.write(notebook, path)

    words = sum(len(c.source.split()) for c in notebook.cells if c.cell_type == "markdown")
    checks = sum(c.source.count("\ncheck(") for c in notebook.cells if c.cell_type == "code")
    figures, seconds = sum("image/jpeg" in data for data in shown), time.perf_counter() - start
    return f"{path.stem}: {words} words, {figures} figures, {checks} exercises, {seconds:.0f} s"


if __name__ == "__main__":
    everything = sorted((Path(__file__).parents[1] / "notebooks").glob("[0-9]*.ipynb"))
    for notebook_path in map(Path, sys.argv[1:] or everything):
        print(store(notebook_path), flush=True)
