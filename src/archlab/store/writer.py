"""Writing a run's folder, so that a crash at any moment loses nothing that was finished."""

import mmap
import os
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any, Self

import orjson
from filelock import FileLock, Timeout

from archlab.errors import InputError, RunStopped
from archlab.records import Content, Frame, Grade, Record

from .folder import (
    CONTENTS,
    GRADES,
    JOURNAL,
    JUDGE_RECORDS,
    LABELS,
    MANIFEST,
    RECORDS,
    STARTS,
    RunFolder,
    adapter,
)
from .manifest import Labels, Manifest, Start

LOCK, DRAFT = ".lock", "manifest.draft"


class RunWriter:
    """The one writer of a run. It holds the folder's lock while it is open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / LOCK, blocking=False, thread_local=False)
        self._files: dict[str, FileIO] = {}
        self._stored: set[int] = set()
        self._broken: RunStopped | None = None

    def __enter__(self) -> Self:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"Another process is writing {self.path}. Wait for it, or stop it."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}.") from None
        if (self.path / MANIFEST).exists():
            self._stored = {int(content.hash, 16) for content in RunFolder(self.path).contents()}
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files.values():
            with file, suppress(OSError):
                os.fsync(file.fileno())
        self._lock.release()

    def create(self, manifest: Manifest, labels: Labels) -> None:
        """The manifest comes last and at once, so that a folder is a whole run or none."""
        self.check_unused(self.path)
        try:
            (self.path / DRAFT).write_text(
                manifest.model_dump_json(indent=2) + "\n", encoding="utf-8"
            )
            (self.path / LABELS).write_bytes(
                adapter(Labels).dump_json(labels, exclude_defaults=True)
            )
            (self.path / DRAFT).rename(self.path / MANIFEST)
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}.") from None

    def discard_if_empty(self) -> None:
        """Bad input that shows only at the first call leaves no run behind."""
        if not self._files:
            for name in (MANIFEST, LABELS, LOCK):
                (self.path / name).unlink(missing_ok=True)
            with suppress(OSError):
                self.path.rmdir()

    @staticmethod
    def check_unused(path: Path) -> None:
        names = {entry.name for entry in path.iterdir()} if path.is_dir() else set()
        if MANIFEST in names:
            raise InputError(
                f"{path} holds a run already. Choose another --out, or: archlab resume {path}"
            )
        leftovers = {LOCK, DRAFT, LABELS} if LOCK in names else set()
        if path.is_file() or names - leftovers:
            raise InputError(f"{path} is not an empty folder. Choose another --out.")

    def add(self, item: Record | Content | Frame | Grade | Start) -> None:
        if isinstance(item, Content):
            if (key := int(item.hash, 16)) not in self._stored:
                self._append(CONTENTS, item)
                self._stored.add(key)
        elif isinstance(item, Frame):
            self._append(JOURNAL, item)
        elif isinstance(item, Start):
            self._append(STARTS, item.model_dump(mode="json"))
        else:
            self._append(GRADES if isinstance(item, Grade) else RECORDS, item)

    def add_for_judge(self, item: Record | Content | Frame) -> None:
        if isinstance(item, Content):
            self.add(item)
        else:
            self._append(JUDGE_RECORDS, item)

    def _append(self, name: str, item: Any) -> None:
        # After a failed write nothing more goes out, so a torn line is always the last.
        if self._broken:
            raise self._broken
        line = orjson.dumps(item, default=list, option=orjson.OPT_APPEND_NEWLINE)
        try:
            if (file := self._files.get(name)) is None:
                file = self._files[name] = _open_whole(self.path / name)
            while line:
                line = line[file.write(line) :]
        except OSError as error:
            self._broken = RunStopped(f"Cannot write to {self.path}: {error.strerror}.")
            raise self._broken from None


def _open_whole(path: Path) -> FileIO:
    """Open for appending, unbuffered, without any torn last line."""
    file = FileIO(path, "a+")
    if path.stat().st_size:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            whole = content.rfind(b"\n") + 1
        file.truncate(whole)
    return file
