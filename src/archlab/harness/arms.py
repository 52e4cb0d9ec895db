"""Building every arm of a plan on its models and tools."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from archlab.architectures import BUILT_IN, find_build
from archlab.errors import InputError, describe
from archlab.evalsets import EvalSet
from archlab.gateway import ArmLab, Gateway, Models, ToolLayer
from archlab.gateway.replay import Replay
from archlab.records import Answer, Plan


@dataclass(frozen=True)
class Bench:
    """Everything that an attempt runs on."""

    plan: Plan
    evalset: EvalSet
    arms: dict[str, Answer]


@asynccontextmanager
async def open_bench(
    plan: Plan,
    evalset: EvalSet,
    cwd: Path,
    gateway: Gateway,
    replay: Replay | None = None,
) -> AsyncIterator[Bench]:
    tools = ToolLayer(evalset.code, plan, replay.tool_result if replay else None)
    async with Models(plan, evalset, replay) as models:
        arms = {}
        for name, arm in plan.arms.items():
            assistant = evalset.described(arm.descriptions)
            lab = ArmLab(
                assistant,
                gateway,
                models.of_arm(arm),
                tools,
                plan.tracing,
                arm.architecture in BUILT_IN,
            )
            build, _ = find_build(arm.architecture, cwd)
            try:
                built = build(assistant, arm.options, lab)
            except InputError as error:
                raise InputError(f"{name}: {error}") from error
            except Exception as error:
                raise InputError(
                    f"{name}: build(assistant, options, lab) failed with {describe(error)}"
                ) from error
            arms[name] = lab.conversation(built)
        async with nullcontext() if replay else evalset.open():
            yield Bench(plan, evalset, arms)
