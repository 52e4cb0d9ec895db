"""The ideal model for one eval set, on loopback."""

import asyncio
import sys

from archlab.evalsets import load_evalset
from archlab.gateway.ideal.server import IdealServer


async def main(port: str, evalset: str) -> None:
    async with IdealServer(load_evalset(evalset)).serve(int(port)):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
