"""Reading a run's folder."""

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import Field, TypeAdapter, ValidationError

from archlab.errors import InputError
from archlab.records import AttemptId, Content, Grade, Record, Trace, with_standing

from .manifest import FORMAT, Labels, Manifest, Start

MANIFEST, LABELS = "manifest.json", "evalset.json"
RECORDS, JUDGE_RECORDS, JOURNAL = "records.jsonl", "judge.jsonl", "journal.jsonl"
CONTENTS, GRADES, STARTS = "contents.jsonl", "grades.jsonl", "starts.jsonl"
ANY_RECORD: Any = Annotated[Record, Field(discriminator="kind")]


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / MANIFEST).is_file():
            raise InputError(
                f"{path} is not a run: it has no {MANIFEST}. Give the folder that "
                "`archlab compare` printed."
            )

    @cached_property
    def manifest(self) -> Manifest:
        fields = self._parse(dict, (self.path / MANIFEST).read_bytes(), MANIFEST)
        if fields.get("format") != FORMAT:
            raise InputError(
                f"{self.path} has format {fields.get('format')}, and this archlab reads format "
                f"{FORMAT}. Upgrade archlab."
            )
        manifest: Manifest = self._parse(Manifest, orjson.dumps(fields), MANIFEST)
        return manifest

    @cached_property
    def labels(self) -> Labels:
        path = self.path / LABELS
        labels: Labels = self._parse(Labels, path.read_bytes() if path.exists() else b"", LABELS)
        return labels

    def traces(self, file: str = RECORDS) -> Iterator[Trace]:
        """Each try as it ended, then those that never did. Only open tries are held in memory."""
        unfinished: dict[AttemptId, Trace] = {}
        for record in self._lines(file, ANY_RECORD):
            if (trace := unfinished.get(record.attempt)) is None:
                trace = unfinished[record.attempt] = Trace(record.attempt)
            trace.add(record)
            if trace.end:
                yield unfinished.pop(trace.id)
        yield from unfinished.values()

    def attempts(self) -> Iterator[Trace]:
        """The last finished try of each attempt."""
        return (trace for trace, stands in with_standing(self.traces()) if stands)

    def judge_traces(self) -> Iterator[Trace]:
        return self.traces(JUDGE_RECORDS)

    def contents(self) -> Iterator[Content]:
        return self._lines(CONTENTS, Content)

    def grades(self) -> dict[str, Grade]:
        return {grade.key: grade for grade in self._lines(GRADES, Grade)}

    def latest_start(self) -> Start:
        starts: list[Start] = [self.manifest.start, *self._lines(STARTS, Start)]
        return starts[-1]

    def _lines(self, file: str, kind: Any) -> Iterator[Any]:
        if (self.path / file).exists():
            with (self.path / file).open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    # A line without its end was torn by a crash, or is being written right now.
                    if line.endswith(b"\n"):
                        yield self._parse(kind, line, file, number)

    def _parse(self, kind: Any, encoded: bytes, file: str, line: int = 0) -> Any:
        try:
            return adapter(kind).validate_json(encoded)
        except ValidationError as error:
            where = f"{self.path / file}{f', line {line},' if line else ''}"
            fix = "Restore it from a copy, or start a new run."
            raise InputError(f"{where} is damaged: {error.errors()[0]['msg']}. {fix}") from None
