"""Run every notebook in this folder and store its outputs."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

for path in sorted(Path(__file__).parent.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    # Without timings, a notebook whose results are the same does not change.
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
    nbformat.write(client.execute(cwd=path.parent), path)  # type: ignore[no-untyped-call]
