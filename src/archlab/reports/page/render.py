"""The template, filled in, with its style and script inside it."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup, escape

from .. import charts, evidence
from ..charts.colours import arm_colours
from ..contents import comparison_tables
from ..formats import counted, plain
from ..notes import headline, notes, provenance
from ..run import Run
from ..table import Table
from .cases import LONGEST_TEXT, Cases
from .selection import MOST_CALLS, MOST_CASES, Selection, select


def render(run: Run, mix: Mapping[str, float] | None, with_text: bool) -> str:
    selection = select(run)
    template = _environment().get_template("report.html.jinja")
    page = template.render(
        run=run,
        tables=comparison_tables(run, mix, with_text),
        agents=evidence.agents(run),
        headline=headline(run),
        provenance=provenance(run),
        notes=notes(run, with_text),
        colours=arm_colours(run.arms),
        cases=Cases(run, selection, with_text),
        omissions=list(_omissions(run, selection, with_text)),
    )
    return plain(page)


def _omissions(run: Run, selection: Selection, with_text: bool) -> Iterator[str]:
    if not with_text:
        yield "Conversation text is left out of this report, and cases are numbered."
    if len(selection.listed) < len(run.cases):
        yield f"The table lists the {MOST_CASES:,} most telling of {len(run.cases):,} cases."
    if (traced := sum(map(len, selection.traced.values()))) < len(run.tally.scores):
        yield (
            f"Timelines are limited to about {MOST_CALLS:,} model calls: {traced:,} of "
            f"{counted(len(run.tally.scores), 'attempt')}. The most telling come first: where "
            "arms disagree, then findings, then failures. The figures above cover every attempt."
        )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"code": _code, "digest": _digest, "groups": _groups}
    environment.globals |= {"charts": charts, "asset": _asset, "longest_text": LONGEST_TEXT}
    return environment


def _asset(*names: str) -> Markup:
    return Markup("".join(files(__package__).joinpath(n).read_text("utf-8") for n in names))


def _digest(source: str) -> Markup:
    """Names the one style or script that the page's policy lets run."""
    return Markup(f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'")


def _code(sentence: str) -> Markup:
    return Markup(re.sub("`(archlab [^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def _groups(table: Table) -> list[Table]:
    """One table for each heading that has rows."""
    groups: list[Table] = []
    for row in table.rows:
        if len(row) == 1:
            groups.append(replace(table, title=row[0], rows=[], footnote=""))
        else:
            groups[-1].rows.append(row)
    return [group for group in groups if group.rows]
