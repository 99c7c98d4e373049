"""Processes that share the load and are killed in turn."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from random import Random

from rig.bench import Process
from rig.function import Function
from rig.http import Request, Response
from rig.product import Server
from rig.report import check

Worker = Function | Server


class Fleet:
    """The first worker is never killed, so that its memory can be watched."""

    def __init__(self, start: Callable[[], Awaitable[Worker]], size: int, calls_each: int) -> None:
        self._start = start
        self._workers = [asyncio.ensure_future(start()) for _ in range(size)]
        self._free: asyncio.Queue[int] = asyncio.Queue()
        for place in list(range(size)) * calls_each:
            self._free.put_nowait(place)
        self.served_by_elder = 0

    @asynccontextmanager
    async def worker(self) -> AsyncIterator[Worker]:
        """One that has started, and has room for a request."""
        place = await self._free.get()
        self.served_by_elder += place == 0
        try:
            while not self._workers[place].done():
                await asyncio.wait([self._workers[place]])
            yield self._workers[place].result()
        finally:
            self._free.put_nowait(place)

    async def send(self, request: Request) -> Response:
        async with self.worker() as worker:
            return await worker.send(request)

    async def elder(self) -> Process:
        return (await self._workers[0]).process

    def kill_one(self, random: Random) -> None:
        """Sends SIGKILL, also to one that is still starting, and starts another in its place."""
        place = random.randrange(1, len(self._workers))
        if not self._workers[place].cancel():
            worker = self._workers[place].result()
            check(worker.process.poll() is None, f"a process ended by itself, with status {worker.process.returncode}")
            worker.kill()
        self._workers[place] = asyncio.ensure_future(self._start())
