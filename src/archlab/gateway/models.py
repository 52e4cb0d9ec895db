"""The backend behind each model of a plan."""

from __future__ import annotations

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Self

from archlab.evalsets import EvalSet
from archlab.records import Arm, Backend, ModelSettings, Plan, Price, Role

from .exchange import Model
from .ideal import IdealModel
from .replay import Replay
from .retries import Throttle
from .server import Server
from .specs import Spec

if TYPE_CHECKING:
    from aiohttp import ClientSession

    from .dialer import Dialer


class Models:
    """Arms that use one server share its connections and its throttle."""

    def __init__(self, plan: Plan, evalset: EvalSet, replay: Replay | None = None) -> None:
        self._plan, self._evalset, self._open = plan, evalset, AsyncExitStack()
        self._rehearsal: Dialer | None = None
        self._offline: Backend | None = replay
        if plan.modelled and not replay:
            self._offline = IdealModel(evalset, plan.slips, plan.seed, plan.run_writes)
        self._throttles: dict[tuple[str, str], Throttle] = {}
        self._session: ClientSession | None = None

    async def __aenter__(self) -> Self:
        if isinstance(self._offline, IdealModel) and self._plan.has_hosted_arm:
            from .ideal.hosted_server import HostedServer

            server = HostedServer(self._evalset, self._offline)
            address = await self._open.enter_async_context(server.serve())
            self._rehearsal = _dialer(Server(address, None), rehearsal=True)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.aclose()

    def of_arm(self, arm: Arm) -> dict[Role, Model]:
        return {"lead": self._model(arm.lead), "specialist": self._model(arm.specialist)}

    def live(self, settings: ModelSettings, price: Price | None) -> Model:
        from .live import LiveBackend, open_session

        spec = Spec.parse(str(settings.model))
        address = spec.address(settings.base_url or self._plan.base_url)
        if self._session is None:
            self._session = open_session(self._plan.limits.call_timeout_s)
            self._open.push_async_callback(self._session.close)
        backend = LiveBackend(self._session, spec.wire, server := Server(address, spec.key()))
        dial = _dialer(server) if self._plan.has_hosted_arm and spec.kind == "openai" else None
        throttle = self._throttles.setdefault((address, spec.name), Throttle())
        return Model(str(spec), spec.name, spec.wire, backend, price, settings, dial, throttle)

    def _model(self, settings: ModelSettings) -> Model:
        spec, price = Spec.parse(str(settings.model)), self._plan.prices[str(settings.model)]
        if self._offline:
            return Model(
                str(spec), spec.name, spec.wire, self._offline, price, settings, self._rehearsal
            )
        return self.live(settings, price)


def _dialer(server: Server, rehearsal: bool = False) -> Dialer:
    from .dialer import Dialer

    return Dialer(server, rehearsal)
