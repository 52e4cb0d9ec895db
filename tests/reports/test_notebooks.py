import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
REFERENCE = "runs/reference/support"

each_notebook = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def drawings(notebook):
    outputs = (output for cell in code_cells(notebook) for output in cell.outputs)
    return sum("image/svg+xml" in output.get("data", ()) for output in outputs)


@each_notebook
def test_a_notebook_runs_and_leaves_no_files(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shutil.copytree(ROOT / REFERENCE, tmp_path / REFERENCE)
    (folder := tmp_path / "notebooks").mkdir()
    # A sweep takes the same steps with fewer cases.
    quicker = path.read_text("utf-8").replace("CASES = 40", "CASES = 2")
    ran = NotebookClient(nbformat.reads(quicker, as_version=4)).execute(cwd=folder)
    assert drawings(ran) == drawings(nbformat.read(path, as_version=4))
    assert not any(folder.iterdir())


@each_notebook
def test_a_notebook_is_stored_small_with_its_results_and_no_paths(path):
    notebook, text = nbformat.read(path, as_version=4), path.read_text("utf-8")
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    assert drawings(notebook)
    assert len(text) < 150_000
    assert not re.search(r"/(home|Users|tmp|var|work|root)/|[A-Z]:\\\\", text)
