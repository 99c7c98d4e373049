"""A filled project behind a running server, and what the timed calls need to know of it."""

import itertools
import json
import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import Self

from rig import inputs, sheet
from rig.bench import Bench, Env
from rig.digests import write_export
from rig.http import Json
from rig.product import Api, Cli, Server, Way
from rig.report import progress

METRICS = ("replied", "signup", "clicks")
LINKS = 30
ACTIONS = 200
OVERDUE = 11
SMALL = 100
unused_posts = itertools.count(10**7)
AGE = timedelta(days=90)
# The date of every time in an export but a follow-up's, which a sheet puts at 09:00.
RECORDED_ON = re.compile(r"\d{4}-\d\d-\d\d(?=T(?!09:00:00Z))")


async def import_old_sheet(cli: Cli, size: int) -> None:
    """The import is backdated through an export, since a report is refused if its days hold 100,000 new records."""
    bench = cli.bench
    draft, rows, export = Cli.embedded(bench, f"draft-{size}"), bench.scratch / "rows.csv", bench.scratch / "old.jsonl"
    await draft.init()
    sheet.write(rows, size)
    await draft.run("import", str(rows))
    lines = (await draft.run("export")).splitlines()[:-1]
    write_export(export, (RECORDED_ON.sub(backdate, line.decode()) for line in lines))
    await cli.run("import", str(export))


def backdate(day: re.Match[str]) -> str:
    return str(date.fromisoformat(day[0]) - AGE)


@dataclass
class Project:
    size: int
    cli: Cli
    server: Server
    api: Api
    experiments: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    _borrowed: list[str] = field(default_factory=list)

    @classmethod
    async def open(cls, bench: Bench, env: Env, size: int) -> Self:
        """A sheet's rows, and what a sheet can't hold: experiments, links, actions and an inbox."""
        progress(f"filling a project of {size:,}")
        cli = Cli.embedded(bench, f"store-{size}", env)
        key = await cli.init()
        await import_old_sheet(cli, size)
        await cli.enable_seo()
        server, random = await cli.serve(), Random(0)
        project = cls(size, cli, server, api := Api(server.send, key))
        for metric in METRICS:
            reply = await api.rest("track", {"type": "experiment", "name": metric, "metric": metric, "target": 10**6})
            project.experiments.append(reply["experiment"]["id"])
        for number in range(LINKS):
            link = {"type": "link", "url": f"https://acme.example/{number}", "channel": inputs.channel(number)}
            reply = await api.rest("track", {**link, "experiment_id": random.choice(project.experiments)})
            project.links.append(reply["link"]["code"])
        for _ in range(ACTIONS):
            call = project.action(random, project.known_url(random))
            reply = await api.rest("log_action", {**call, "experiment_id": random.choice(project.experiments)})
            project.actions.append(reply["action_id"])
        # In a small project those actions leave little due, and briefings compare only if their lists are as full.
        for post in range(OVERDUE):
            await api.rest("track", {"type": "opportunity", "url": inputs.url(post), "next_followup": "2020-01-01"})
        watch = await api.rest("track", {"type": "watch", "query": "crm"})
        await cli.run("tick")
        await api.rest("track", {"id": watch["watch"]["id"], "closed": True})
        return project

    @property
    def ways(self) -> dict[str, Way]:
        return {"REST": self.api.rest, "MCP": self.api.mcp, "CLI": self.cli.call}

    async def restart(self) -> None:
        self.server = await self.cli.serve()
        self.api = Api(self.server.send, self.api.key)

    async def workspace(self) -> str:
        return str(json.loads(await self.cli.run("workspace", "list", "--json"))[0]["id"])

    def known_url(self, random: Random) -> str:
        return inputs.url(int(random.random() * self.size))

    async def known_id(self, random: Random) -> str:
        return str((await self.api.rest("get_opportunity", {"url": self.known_url(random)}))["opportunity"]["id"])

    def new_url(self) -> str:
        """`tidy` forgets it again, so that a small project keeps its size."""
        self._borrowed.append(inputs.url(next(unused_posts)))
        return self._borrowed[-1]

    async def new_history(self, random: Random) -> Json:
        """A new opportunity with a few actions. Returns the reply to one of them."""
        url = self.new_url()
        replies = [await self.api.rest("log_action", self.action(random, url)) for _ in range(random.randint(1, 5))]
        return random.choice(replies)

    async def tidy(self) -> None:
        # A few more change nothing in a large project, and there each `forget` rewrites a large file.
        if self.size > SMALL:
            self._borrowed.clear()
        while self._borrowed:
            if found := (await self.api.rest("get_opportunity", {"url": self._borrowed.pop()}))["opportunity"]:
                await self.api.rest("forget", {"opportunity_id": found["id"]})

    @staticmethod
    def action(random: Random, url: str) -> Json:
        return {
            "url": url,
            "action": {"kind": random.choice(("comment", "dm", "email")), "summary": inputs.text(random, 40)},
            "stage": random.choice((*inputs.STAGES, None, None, None)),
            "next_followup": random.choice(({"in_days": random.randint(0, 20)}, "", "")),
            "outcome": random.choice(({"type": "signup", "value": random.randint(1, 99), "unit": "usd"}, *[None] * 4)),
            "idempotency_key": f"key-{next(unused_posts)}",
        }
