"""Every architecture and command, at the usual size and at ten times that."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from measure import ARCHLAB, ENVIRONMENT, compare, heading, row, serving, take
from workload import ANSWER, MODEL

import archlab

ARCHITECTURES = ("single", "handoffs", "subagents", "router", "skills", "sdk-handoffs")
# Domains (of ten tools each), cases, and turns a case.
SHAPES = {"usual": (5, 10, 10), "50 domains, 500 tools": (50, 10, 10), "100 turns": (5, 1, 100)}


def wide() -> None:
    architectures()
    commands()


def architectures() -> None:
    heading("CPU ms per call, on Chat Completions / Responses", "Architecture", *SHAPES)
    os.environ.update(ENVIRONMENT)
    archlab.compare(limit=1)
    cells: dict[str, list[str]] = {arm: [] for arm in ARCHITECTURES}
    for number, shape in enumerate(SHAPES.values()):
        evalset = write_evalset(Path(f"shape-{number}"), *shape)
        with serving("ideal_server.py", evalset) as url:
            for arm in ARCHITECTURES:
                both = (
                    _per_call_ms(arm, evalset, protocol, f"{url}/v1")
                    for protocol in ("chat", "openai")
                )
                cells[arm].append(" / ".join(f"{ms:.1f}" for ms in both))
    for arm, figures in cells.items():
        row(f"`{arm}`", *figures)


def _per_call_ms(arm: str, evalset: Path, protocol: str, url: str) -> float:
    """Through the Python API, with the build, the preview and the report, but not the imports."""
    config = {"limits": {"usd_per_attempt": 1000}}
    model, began = f"{protocol}:{MODEL}", time.process_time()
    run = archlab.compare(arm, evalset, model, base_url=url, config=config, repeats=2, budget=1e6)
    seconds = time.process_time() - began
    assert run.arms[arm].pass_rate == 1
    return seconds * 1000 / run.tally.spend.calls


def commands() -> None:
    heading("CPU time of each command, six arms", "Command", "40 cases", "400 cases")
    usual, tenfold = (_command_times(cases) for cases in (40, 400))
    for name in usual:
        row(f"`{name}`", f"{usual[name]:.1f} s", f"{tenfold[name]:.1f} s")


def _command_times(cases: int) -> dict[str, float]:
    evalset = write_evalset(Path(f"commands-{cases}"), 5, cases, 1)
    made = compare("--evalset", evalset)
    run = made.json["run"]
    frames = f"import archlab; run = archlab.load({run!r}); run.attempts, run.calls, run.tool_calls"
    return {
        "compare": made.cpu_s,
        "compare --model replay:RUN": compare("--model", f"replay:{run}").cpu_s,
        "resume": take(*ARCHLAB, "resume", run).cpu_s,
        "report": take(*ARCHLAB, "report", run).cpu_s,
        "archlab.load": take(sys.executable, "-c", frames).cpu_s,
        "sweep --arch handoffs": take(
            *ARCHLAB, "sweep", "--arch", "handoffs", "--evalset", evalset, "--limit", cases
        ).cpu_s,
        "check": take(*ARCHLAB, "check", evalset).cpu_s,
        "import sgd": take(
            *ARCHLAB,
            "import",
            "sgd",
            write_sgd(Path(f"sgd-{cases}"), cases),
            "--out",
            f"imported-{cases}",
        ).cpu_s,
    }


def write_evalset(folder: Path, domains: int, cases: int, turns: int) -> Path:
    def tool(name: str) -> dict[str, Any]:
        schema = {
            "type": "object",
            "properties": {"query": {"type": "string"}},
            "required": ["query"],
        }
        return {"name": name, "description": f"Search the {name} records.", "parameters": schema}

    def turn(case: int, number: int) -> dict[str, Any]:
        lookup = {
            "tool": f"find_{(case + number) % domains}_0",
            "args": {"query": f"order {number}"},
            "result": ANSWER,
        }
        return {
            "question": f"Where is order {case}-{number}?",
            "calls": [lookup],
            "facts": ["3 days"],
            "answer": ANSWER,
        }

    areas = {
        f"area{d}": {
            "description": f"Area {d}.",
            "instructions": f"Rule {d}. " * 100,
            "tools": [tool(f"find_{d}_{t}") for t in range(10)],
        }
        for d in range(domains)
    }
    rows = (
        json.dumps({"id": f"c{c}", "turns": [turn(c, t) for t in range(turns)]})
        for c in range(cases)
    )
    folder.mkdir()
    (folder / "evalset.yaml").write_text(json.dumps({"instructions": "Help.", "domains": areas}))
    (folder / "cases.jsonl").write_text("\n".join(rows))
    return folder


def write_sgd(folder: Path, dialogues: int) -> Path:
    slot = {"name": "order", "description": "Order", "is_categorical": False, "possible_values": []}
    intent = {
        "name": "Find",
        "description": "Find an order",
        "is_transactional": False,
        "required_slots": ["order"],
        "optional_slots": {},
        "result_slots": [],
    }
    lookup = {
        "service_call": {"method": "Find", "parameters": {"order": "7"}},
        "service_results": [],
    }
    exchange = [
        {
            "speaker": "USER",
            "utterance": "Where is order 7?",
            "frames": [{"service": "Shop_1", "actions": []}],
        },
        {
            "speaker": "SYSTEM",
            "utterance": ANSWER,
            "frames": [{"service": "Shop_1", "actions": [], **lookup}],
        },
    ]
    talks = [
        {"dialogue_id": str(n), "services": ["Shop_1"], "turns": exchange * 10}
        for n in range(dialogues)
    ]
    folder.mkdir()
    (folder / "schema.json").write_text(
        json.dumps(
            [
                {
                    "service_name": "Shop_1",
                    "description": "A shop",
                    "slots": [slot],
                    "intents": [intent],
                }
            ]
        )
    )
    (folder / "dialogues_001.json").write_text(json.dumps(talks))
    return folder
