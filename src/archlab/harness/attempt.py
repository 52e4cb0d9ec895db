"""One arm running one case once."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from archlab.errors import InputError, describe
from archlab.evalsets import Case, call_user_code
from archlab.gateway import CURRENT, AttemptEnded, AttemptState, Sink
from archlab.records import Attempt, AttemptId

from .arms import Bench

RunAttempt = Callable[[AttemptId, Case, Sink], Awaitable[float]]


async def run_attempt(bench: Bench, attempt_id: AttemptId, case: Case, sink: Sink) -> float:
    """Stream the attempt's records to `sink`, and return what it spent.

    If the whole run has to stop, this raises, and the try is left without an end.
    """
    await _reset(bench)
    attempt = AttemptState(attempt_id, case, sink)
    CURRENT.set(attempt)
    answers: list[str | None] = []
    memory: dict[str, Any] = {}
    async with attempt.resources:
        for index in range(len(case.turns)):
            attempt.begin_turn(index)
            answers.append(await _answer(bench, attempt, memory))
            if attempt.halt:
                break
    sink(Attempt(attempt_id, attempt.status, attempt.reason, answers, attempt.teams))
    return attempt.spent_usd


async def _answer(bench: Bench, attempt: AttemptState, memory: dict[str, Any]) -> str | None:
    answer: Any = None
    turn = asyncio.ensure_future(bench.arms[attempt.id.arm](attempt.turn.question, memory))
    try:
        answer = await _unless_hung(turn, attempt, bench.plan.limits.seconds_per_turn)
    except Exception as error:
        if not attempt.halt:
            attempt.end("failed", f"the build raised {describe(error)}")
    finally:
        turn.cancel()
    if attempt.in_flight:
        await asyncio.wait(attempt.in_flight)
    if attempt.halt and not isinstance(attempt.halt, AttemptEnded):
        raise attempt.halt
    if not attempt.halt and not attempt.calls_this_turn:
        raise InputError(
            f"{attempt.id.arm} answered case {attempt.id.case!r} without a model call that the lab "
            "could see. Take every model from lab.chat_model or lab.sdk_model."
        )
    if not attempt.halt and not (isinstance(answer, str) and answer.strip()):
        attempt.end("failed", "the build gave no answer")
    return None if attempt.halt else str(answer)


async def _unless_hung(turn: asyncio.Future[str], attempt: AttemptState, patience_s: float) -> str:
    """The gateway times its own calls. This catches a build that stops making any."""
    while True:
        requests = attempt.requests
        await asyncio.wait([turn], timeout=patience_s)
        if turn.done():
            return turn.result()
        if attempt.requests == requests and not attempt.in_flight:
            raise attempt.end("capped", f"cap of {patience_s:g} s for a turn")


async def _reset(bench: Bench) -> None:
    if bench.evalset.reset and not bench.plan.replays:
        try:
            await call_user_code(bench.evalset.reset)
        except Exception as error:
            raise InputError(
                f"The eval set's reset function failed with {describe(error)}"
            ) from error
