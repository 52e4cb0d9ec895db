"""The commands that make and check eval sets."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from . import options


def init(folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")]) -> None:
    """Write a small working eval set, a config and a CI workflow."""
    from archlab.evalsets import write_starter

    for path in write_starter(folder):
        print(f"Wrote {path}")
    print(_next_step(folder))


def check(
    evalset: Annotated[str, Argument(metavar="EVALSET", help="A bundled name or a folder.")],
    cases: options.Cases = None,
    as_json: options.AsJson = False,
) -> None:
    """Find mistakes in an eval set, with no model call. Exit 2 if any spoils a run."""
    from dotenv import load_dotenv

    from archlab import evalsets
    from archlab.reports.checkup import print_checkup

    load_dotenv(".env")
    report = evalsets.check(evalsets.load_evalset(evalset, cases))
    if as_json:
        print(json.dumps(asdict(report), indent=2))
    else:
        print_checkup(report)
    raise Exit(0 if report.ok else 2)


def label(
    run: options.RunPath,
    arch: Annotated[str, Option(metavar="ARM", help="The arm whose calls and answers to copy.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new JSONL file. [default: RUN/labels.jsonl]")
    ] = None,
) -> None:
    """Draft expected calls and answers from what one arm did."""
    from archlab import api
    from archlab.evalsets import write_cases
    from archlab.reports.labels import draft_labels

    loaded, out = api.load(run), out or run / "labels.jsonl"
    cases = draft_labels(loaded, loaded.arms_named([arch])[0])
    write_cases(out, cases, loaded.assistant)
    drafted = sum(bool(case.model_labelled) for case in cases)
    print(f"Wrote {out}: {drafted:,} of {len(cases):,} cases are model-labelled.")
    print("Check each one, add its facts, and remove its `model_labelled`. Then:")
    print(f"  archlab report {shlex.quote(str(run))} --cases {shlex.quote(str(out))}")


def import_(
    kind: Annotated[
        Literal["sgd"], Argument(metavar="FORMAT", help="sgd: Schema-Guided Dialogue.")
    ],
    source: Annotated[
        Path, Argument(metavar="DIR", help="Holds schema.json and dialogues_*.json.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the eval set.")],
) -> None:
    """Turn a public data set into an eval set."""
    from archlab.evalsets import import_sgd

    made = import_sgd(source, out)
    print(f"Wrote {out}: {made.domains} domains, {made.tools} tools, {made.cases:,} conversations.")
    print(_next_step(out))


def casework(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for the eval set.")],
    seed: Annotated[int, Option(metavar="N", help="Any but 0 gives cases that no model has seen.")],
) -> None:
    """Generate fresh documents and keys for the casework eval set."""
    from archlab.evalsets import write_casework

    write_casework(folder, seed)
    print(f"Wrote {folder}.")
    print(_next_step(folder))


def _next_step(folder: Path) -> str:
    return f"Next: archlab compare --evalset {shlex.quote(str(folder))}"
