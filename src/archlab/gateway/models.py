"""The backend behind each model of a plan."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from archlab.evalsets import EvalSet
from archlab.records import Arm, Backend, ModelSettings, Plan, Price, Role

from .gateway import Model
from .ideal import IdealModel
from .replay import Replay
from .retries import Throttle
from .specs import Spec

if TYPE_CHECKING:
    from aiohttp import ClientSession


class Models:
    """Arms that use one server share its connections and its throttle."""

    def __init__(self, plan: Plan, evalset: EvalSet, replay: Replay | None = None) -> None:
        self._plan = plan
        self._offline: Backend | None = replay
        if plan.modelled and not replay:
            self._offline = IdealModel(evalset, plan.slips, plan.seed, plan.run_writes)
        self._throttles: dict[tuple[str, str], Throttle] = {}
        self._session: ClientSession | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._session:
            await self._session.close()

    def of_arm(self, arm: Arm) -> dict[Role, Model]:
        return {"lead": self._model(arm.lead), "specialist": self._model(arm.specialist)}

    def live(self, settings: ModelSettings, price: Price | None) -> Model:
        from .live import LiveBackend, open_session

        spec = Spec.parse(str(settings.model))
        address = spec.address(settings.base_url or self._plan.base_url)
        self._session = self._session or open_session(self._plan.limits.call_timeout_s)
        backend = LiveBackend(self._session, spec.wire, address, spec.key())
        throttle = self._throttles.setdefault((address, spec.name), Throttle())
        return Model(str(spec), spec.name, spec.wire, backend, price, settings, throttle)

    def _model(self, settings: ModelSettings) -> Model:
        spec, price = Spec.parse(str(settings.model)), self._plan.prices[str(settings.model)]
        if self._offline:
            return Model(str(spec), spec.name, spec.wire, self._offline, price, settings)
        return self.live(settings, price)
