"""Measure archlab against hand-written loops, and print the tables of docs/performance.md."""

import argparse
import os
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import ARCHLAB, HERE, Taken, compare, heading, row, serving, take
from wide import wide
from workload import MODEL, write_evalset

FRAMEWORKS = {"single": "LangGraph", "sdk": "Agents SDK"}
PROTOCOLS = {"chat": "Chat Completions", "openai": "Responses"}
ROUNDS = 3


def ours(
    arm: str, protocol: str, url: str, cases: int, concurrency: int, repeats: int = 1
) -> Taken:
    if not (evalset := Path(f"cases-{cases}")).exists():
        write_evalset(evalset, cases)
    model = ["--model", f"{protocol}:{MODEL}", "--base-url", url]
    taken = compare(
        "--arch",
        arm,
        "--evalset",
        evalset,
        *model,
        "--concurrency",
        concurrency,
        "--repeats",
        repeats,
    )
    done = taken.json["arms"][arm]
    assert (done["pass_rate"], done["calls"]) == (1, 2 * cases * repeats)
    return taken


def by_hand(arm: str, protocol: str, url: str, cases: int, concurrency: int) -> Taken:
    return take(sys.executable, HERE / "by_hand.py", arm, protocol, url, cases, concurrency)


def cpu(url: str) -> None:
    heading(
        "CPU per model call, start-up taken off",
        "Framework",
        "Protocol",
        "By hand",
        "archlab",
        "Ratio",
    )
    for arm, protocol in product(FRAMEWORKS, PROTOCOLS):

        def per_call_ms(
            side: Callable[..., Taken], arm: str = arm, protocol: str = protocol
        ) -> float:
            few, many = (side(arm, protocol, f"{url}/0", cases, 64).cpu_s for cases in (12, 1012))
            return (many - few) / 2

        rounds = [(per_call_ms(by_hand), per_call_ms(ours)) for _ in range(ROUNDS)]
        theirs, mine = map(median, zip(*rounds, strict=True))
        row(
            FRAMEWORKS[arm],
            PROTOCOLS[protocol],
            f"{theirs:.2f} ms",
            f"{mine:.2f} ms",
            f"{theirs / mine:.1f}x",
        )


def p95(url: str) -> None:
    heading(
        "Reported p95 when the truth is 400 ms",
        "Framework",
        "Concurrency",
        "By hand",
        "archlab",
        "Wall, by hand",
        "Wall, archlab",
    )
    for arm, concurrency in product(FRAMEWORKS, (64, 256)):
        both = [side(arm, "chat", f"{url}/200", 1000, concurrency) for side in (by_hand, ours)]
        reported = (f"{taken.json['arms'][arm]['p95_latency_s'] * 1000:,.0f} ms" for taken in both)
        row(FRAMEWORKS[arm], concurrency, *reported, *(f"{taken.wall_s:.1f} s" for taken in both))


def wall(url: str) -> None:
    heading("Wall time for 5,000 attempts", "Framework", "By hand", "archlab", "Ratio")
    for arm, name in FRAMEWORKS.items():
        theirs, mine = (side(arm, "chat", f"{url}/0", 5000, 64).wall_s for side in (by_hand, ours))
        row(name, f"{theirs:.1f} s", f"{mine:.1f} s", f"{theirs / mine:.1f}x")


def start(url: str) -> None:
    heading("Start-up", "Command", "Wall")
    run = compare().json["run"]
    commands: dict[str, Callable[[], Taken]] = {
        "`archlab --help`": lambda: take(*ARCHLAB, "--help"),
        "`archlab gate`, 240 attempts": lambda: take(
            *ARCHLAB, "gate", run, "--max-coordination", 1
        ),
        "importing LangChain alone": lambda: take(
            sys.executable, "-c", "import langchain.agents, langchain_openai"
        ),
        "`archlab compare --arch handoffs,subagents`": lambda: compare(
            "--arch", "handoffs,subagents"
        ),
    }
    rounds = [[command().wall_s for command in commands.values()] for _ in range(5)]
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        row(name, f"{median(times):.2f} s")


def scale(url: str) -> None:
    heading("1,000 cases, repeated", "Attempts", "CPU", "Peak memory")
    for repeats in (10, 100):
        taken = ours("single", "chat", f"{url}/0", 1000, 64, repeats)
        row(f"{1000 * repeats:,}", f"{taken.cpu_s:.0f} s", f"{taken.peak_mb:.0f} MB")


PARTS: dict[str, Callable[[str], None]] = {
    part.__name__: part for part in (cpu, p95, wall, start, scale)
}
PARTS["wide"] = lambda _: wide()

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default the first four"
    )
    names = parser.parse_args().parts or list(PARTS)[:4]
    if unknown := set(names) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with TemporaryDirectory() as scratch, serving("server.py") as address:
        os.chdir(scratch)
        for name in names:
            PARTS[name](address)
