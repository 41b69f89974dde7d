import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from symlearn.exercises import EXERCISES

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9]*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@each_notebook
def test_runs_alone_with_nothing_on_standard_error(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []
    shown = [output.data["text/plain"] for output in outputs(notebook) if "data" in output]
    assert [text for text in shown if text.startswith("⚠")] == []  # an explorer's error
    printed = "".join(output.get("text", "") for output in outputs(notebook))
    assert re.findall(r".*(?:same|agrees|equivariant|library's).*: *False", printed) == []


@each_notebook
def test_is_stored_so_that_it_reads_well_on_github(path):
    notebook = nbformat.read(path, as_version=4)
    kinds = [kind for output in outputs(notebook) for kind in output.get("data", {})]
    assert sum(kind.startswith("image/") for kind in kinds) >= 4
    assert path.stat().st_size < 1.5e6
    assert "widgets" not in notebook.metadata
    text = re.sub(r'"image/jpeg": ".*"', "", path.read_text(encoding="utf-8"))
    assert not re.search(r"""["' ](/\w+){3}|[A-Z]:\\\\|"stderr\"""", text)


def test_every_exercise_is_set_once_and_each_notebook_after_the_tour_has_three():
    found = [
        re.findall(r'"check\((\w+)\)"', path.read_text(encoding="utf-8")) for path in NOTEBOOKS
    ]
    assert sorted(name for names in found for name in names) == sorted(EXERCISES)
    assert min(map(len, found[1:])) >= 3
