"""Serving a casework folder's documents, by id alone."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from archlab.records import Json

INDEX, DOCUMENTS = "index.json", "documents.json"


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read_documents(folder: Path, document_ids: Sequence[str]) -> str:
    """All of these documents or none. An id is only ever looked up, never made into a path."""
    index, texts = (json.loads((folder / name).read_bytes()) for name in (INDEX, DOCUMENTS))
    if unknown := [name for name in document_ids if name not in index]:
        raise ValueError(f"No document has the id {unknown[0][:80]!r}. Use ids from the index.")
    return "\n\n".join(_checked(name, index[name], texts) for name in dict.fromkeys(document_ids))


def _checked(name: str, entry: Json, texts: Json) -> str:
    text = texts.get(name)
    if not isinstance(text, str) or text_hash(text) != entry["sha256"]:
        raise ValueError(
            f"Document {name} does not match its hash in the index, so it is withheld."
        )
    return f"# {name}: {entry['title']}\n{text}"
