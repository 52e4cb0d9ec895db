"""What the commands print while a run goes on, and when it ends."""

import gc
import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path

from dotenv import load_dotenv
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from typer import Exit

from archlab.errors import BudgetReached, InputError, RunStopped
from archlab.harness import Watcher
from archlab.reports import Run
from archlab.reports.diff import Diff
from archlab.reports.formats import plain
from archlab.reports.sweep import Sweep
from archlab.reports.terminal import console, print_lines, print_run, print_table


class ProgressBar(Watcher):
    def __init__(self) -> None:
        errors = console(stderr=True)
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
        self.bar = Progress(
            *columns,
            console=errors,
            transient=True,
            refresh_per_second=4,
            disable=not errors.is_terminal,
            redirect_stdout=False,
        )
        self._task = self.bar.add_task("", total=None)
        self._started = False

    def say(self, line: str) -> None:
        self.bar.console.print(plain(line), soft_wrap=True)

    def progress(self, done: int, total: int) -> None:
        if not self._started:
            # The frameworks are imported by now, and the collector need never look at them again.
            gc.freeze()
            self.bar.start()
            self._started = True
        self.bar.update(self._task, completed=done, total=total)


@contextmanager
def watching(as_json: bool) -> Iterator[Watcher]:
    """Around work that may stop early. If it does, say how to go on and exit 3."""
    load_dotenv(".env")
    watcher = ProgressBar()
    try:
        # Users' tools may print.
        with redirect_stdout(sys.stderr):
            yield watcher
        return
    except RunStopped as stop:
        stopped = stop
    except KeyboardInterrupt:
        stopped = RunStopped("Interrupted.")
    finally:
        watcher.bar.stop()
    if stopped.run and as_json:
        so_far = Run(stopped.run).as_json()
        print(json.dumps(so_far | {"finished": False, "stopped": str(stopped)}))
    print(plain(f"Stopped: {stopped}{_how_to_go_on(stopped)}"), file=sys.stderr)
    raise Exit(3)


def show_run(run: Run, as_json: bool, mix: Mapping[str, float] | None = None) -> None:
    if not as_json:
        print_run(run, mix)
        print(f"\nRun: {plain(str(run.path))}")
        return
    whole = run.as_json()
    if mix:
        whole["mix"] = {arm: asdict(figures) for arm, figures in run.mixed(mix).items()}
    print(json.dumps(whole, indent=2))


def show_tables(result: Diff | Sweep, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.as_json(), indent=2))
    else:
        for table in result.tables():
            print_table(table)
        print_lines(result.sentences(), "Reading")


def add_to_github_summary(markdown: str) -> None:
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(file).open("a", encoding="utf-8") as summary:
            summary.write(markdown)


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def _how_to_go_on(stop: RunStopped) -> str:
    if stop.run is None:
        return ""
    command = f" Go on with: archlab resume {shlex.quote(str(stop.run))}"
    if isinstance(stop, BudgetReached):
        command += f" --budget {max(2 * Run(stop.run).folder.latest_start().budget_usd, 1):g}"
    return command
