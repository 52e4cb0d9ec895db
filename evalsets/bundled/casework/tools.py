"""Binds archlab's casework reader and grader to the documents in this folder."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from archlab.evalsets.casework import grade, read_documents  # type: ignore[import-not-found]

__all__ = ["grade", "read_evidence"]


def read_evidence(document_ids: Annotated[list[str], Field(min_length=1, max_length=36)]) -> str:
    """Get the full text of case documents, by their ids in the case's index."""
    return str(read_documents(Path(__file__).parent, document_ids))
