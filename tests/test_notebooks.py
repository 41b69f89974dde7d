import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@each_notebook
def test_runs_alone_with_nothing_on_standard_error(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []


@each_notebook
def test_is_stored_so_that_it_reads_well_on_github(path):
    notebook = nbformat.read(path, as_version=4)
    kinds = [kind for output in outputs(notebook) for kind in output.get("data", {})]
    assert sum(kind.startswith("image/") for kind in kinds) >= 4
    assert path.stat().st_size < 1.5e6
    assert "widgets" not in notebook.metadata
    assert not re.search(r"""["' ](/\w+){3}|[A-Z]:\\\\""", path.read_text(encoding="utf-8"))
