"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RunPath = Annotated[Path, Argument(metavar="RUN", help="A run's folder.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The model server's address.")]
Budget = Annotated[
    float | None, Option(metavar="USD", help="The most that the whole run may spend. [default: 5]")
]
BudgetAsBefore = Annotated[
    float | None,
    Option(metavar="USD", help="A new cap on all that the run spends. [default: its own]"),
]
Concurrency = Annotated[
    int | None,
    Option(metavar="N", min=1, help="The most attempts in flight. [default: 8; 1 for ollama:]"),
]
Judge = Annotated[
    str | None, Option(metavar="MODEL", help="A live model to grade answers that have no facts.")
]
JudgeBaseUrl = Annotated[
    str | None, Option(metavar="URL", help="The judge's address, if it is not --base-url.")
]
EvalSet = Annotated[
    str | None,
    Option(
        metavar="NAME|PATH",
        help="A bundled set, or a folder with an evalset.yaml. [default: support]",
    ),
]
Cases = Annotated[
    Path | None, Option(metavar="FILE", help="A case file to use in place of the eval set's.")
]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", help="Named arms, prices and limits. [default: archlab.yaml]"),
]
Limit = Annotated[
    int | None, Option(metavar="N", min=1, help="Run this many cases, drawn across tags.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="A new folder for the run. [default: in runs/]")
]
Seed = Annotated[
    int | None, Option(metavar="N", help="Decides the draw and the order. [default: 0]")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run attempts on this Dask cluster.")
]
Workers = Annotated[
    int | None, Option(metavar="N", min=1, help="Run attempts on this many local Dask workers.")
]
