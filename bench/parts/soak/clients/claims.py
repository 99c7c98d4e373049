"""Rivals claim the same new threads at once, and whoever is told to go writes there."""

import asyncio
from random import Random

from parts.soak.books import Action
from parts.soak.clients.client import Client
from parts.soak.compare import Row, equal
from rig.report import check

RIVALS, THREADS = 4, 3
# Every few rounds the threads' community allows only this many.
MAX_PER_WEEK, LIMITED_EVERY = 2, 4


class Claims(Client):
    pause = 0.1
    expected = granted = 0

    async def round(self, number: int) -> None:
        community, is_limited = f"r/soak{number}", number % LIMITED_EVERY == 1
        urls = [f"https://www.reddit.com/{community}/comments/c{number}x{thread}/" for thread in range(THREADS)]
        if is_limited:
            await self.call("remember", {"community": community, "max_per_week": MAX_PER_WEEK})

        claims = await asyncio.gather(*(self._claim(f"Claim {number} by {rival}", urls) for rival in range(RIVALS)))
        granted = [url for claim in claims for url in claim]
        expected = MAX_PER_WEEK if is_limited else THREADS
        check(len(granted) == len(set(granted)) <= expected, f"{expected} threads should go once each, not {claims}")
        self.expected += expected
        self.granted += len(granted)

        for url in granted:
            self.books.add("reddit", [await self.site.log(Action(f"Answered {url}", "contacted"), url=url)])
        check(not await self._claim(f"Late claim {number}", urls), f"one of {urls} may be answered again")
        if is_limited:
            await self.call("remember", {"community": community, "remove": True})

    async def _claim(self, key: str, urls: list[str]) -> list[str]:
        """Those that it may write in."""
        urls = Random(key).sample(urls, len(urls))
        reply = await self.call("claim", {"targets": [{"url": url} for url in urls], "idempotency_key": key})
        return [url for url, target in zip(urls, reply["targets"], strict=True) if target["verdict"] == "go"]

    async def recount(self) -> list[Row]:
        return [equal(f"Threads on which exactly one of {RIVALS} rivals got `go`", self.expected, self.granted)]
