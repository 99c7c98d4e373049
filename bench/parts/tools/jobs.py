"""Each scheduled job, through a `growthlog tick` that has as little else to do as can be arranged."""

import json
import time
from functools import partial
from random import Random

from parts.tools.project import Project
from parts.tools.steps import Step, compare
from rig import inputs
from rig.bench import Bench
from rig.http import Json, Listener, Request, Response, encode
from rig.report import check
from rig.sources import RESULTS, Sources, hackernews_item, pages, permalink
from rig.timing import ms_since, timed


async def run(bench: Bench, projects: list[Project], sources: Sources) -> None:
    receiver = Receiver()
    await receiver.listen(bench)
    for project in projects:
        # A server would take jobs with its own ticks.
        project.server.kill()
        await end_watches(project)

    # Only `--all` runs a job before it is due, and it runs them all. Settlement is last, since its job never ends.
    steps: dict[str, Step[Project]] = {
        "No job": lambda project, _: timed(project.cli.run("tick")),
        f"A search watch on two sources, {2 * RESULTS} new posts": partial(search_watch, sources),
        f"A feed watch, {RESULTS} new posts": partial(feed_watch, sources),
        "A notification of a reply": partial(notification, receiver),
        "Tidying the inbox": tidying,
        "The watch on replies, one new reply, and tidying": partial(replies_watch, sources),
        "The digest, and tidying": partial(digest, receiver),
        "Settlement, and tidying": settlement,
    }
    what = "Jobs, as a whole `growthlog tick` with the start of its process"
    await compare(what, steps, {project.size: project for project in projects}, bench.size(7, 3))
    for project in projects:
        await project.restart()


class Receiver:
    """Of a webhook."""

    url = ""

    def __init__(self) -> None:
        self.topics: list[str] = []

    async def listen(self, bench: Bench) -> None:
        listener = Listener(self._receive)
        self.url = await listener.start()
        bench.callback(listener.close)

    async def _receive(self, request: Request) -> Response:
        self.topics.append(json.loads(request.body)["type"])
        return Response(200, b"")


async def forced_tick(project: Project, jobs: int) -> float:
    started = time.perf_counter()
    ticked = await project.cli.run_json("tick", "--all")
    ms = ms_since(started)
    check(ticked["ran"] == jobs, f"a tick that should run {jobs} jobs answered {ticked}")
    return ms


async def end_watches(project: Project) -> None:
    for watch in (await project.cli.call("list_inbox", {"limit": 1}))["watches"]:
        await project.cli.call("track", {"id": watch["id"], "closed": True})
    # The job of what has ended stays until it runs once more.
    await project.cli.run("tick", "--all")


async def search_watch(sources: Sources, project: Project, random: Random) -> float:
    watch = {"query": f"{inputs.text(random, 5)} {random.random()}", "sources": ["hackernews", "bluesky"]}
    return await first_run(sources, project, random, watch, 2 * RESULTS)


async def feed_watch(sources: Sources, project: Project, random: Random) -> float:
    watch = {"url": f"{sources.origin}/feed?n={random.randrange(10**6)}"}
    return await first_run(sources, project, random, watch, RESULTS)


async def first_run(sources: Sources, project: Project, random: Random, watch: Json, posts: int) -> float:
    sources.pages = pages(random.randrange(10**8, 10**9))
    watch_id = (await project.cli.call("track", {"type": "watch", **watch}))["watch"]["id"]
    ms = await timed(project.cli.run("tick"))
    found = sum(item["watch_id"] == watch_id for item in await whole_inbox(project))
    check(found == posts, f"a watch put {found} posts in the inbox, and not {posts}")
    await end_watches(project)
    return ms


async def whole_inbox(project: Project) -> list[Json]:
    page = await project.cli.call("list_inbox", {"limit": 100})
    items = list(page["items"])
    while cursor := page.get("next_cursor"):
        page = await project.cli.call("list_inbox", {"limit": 100, "cursor": cursor})
        items += page["items"]
    return items


async def tidying(project: Project, _: Random) -> float:
    post = (await project.cli.call("list_inbox", {"limit": 1}))["items"][0]
    await project.cli.call("track", {"type": "opportunity", "url": post["url"]})
    return await forced_tick(project, jobs=1)


async def replies_watch(sources: Sources, project: Project, random: Random) -> float:
    number = random.randrange(10**8, 10**9)
    ours = {**hackernews_item(number, "us"), "children": [hackernews_item(number + 1, "ann")]}
    sources.pages[f"/api/v1/items/{number}"] = encode(ours)
    action = {"kind": "comment", "summary": inputs.text(random, 40), "url": permalink(number)}
    logged = await project.cli.call("log_action", {"url": permalink(number - 1), "action": action})
    await project.cli.call("track", {"type": "watch", "replies": True})
    ms = await forced_tick(project, jobs=2)
    thread = await project.cli.call("get_opportunity", {"url": permalink(number - 1)})
    check(thread["actions"][0]["direction"] == "in", "the watch on replies missed one")
    await project.cli.call("undo_action", {"action_id": logged["action_id"]})
    await end_watches(project)
    return ms


async def notification(receiver: Receiver, project: Project, random: Random) -> float:
    target = await project.cli.run_json("notify", "add", receiver.url, "--on", "reply")
    reply = {"summary": inputs.text(random, 40), "direction": "in"}
    await project.cli.call("log_action", {"url": project.known_url(random), "action": reply})
    ms = await timed(project.cli.run("tick"))
    await end_target(receiver, project, target, "reply")
    return ms


async def digest(receiver: Receiver, project: Project, _: Random) -> float:
    target = await project.cli.run_json("notify", "add", receiver.url, "--on", "digest")
    ms = await forced_tick(project, jobs=2)
    await end_target(receiver, project, target, "digest")
    return ms


async def end_target(receiver: Receiver, project: Project, target: Json, topic: str) -> None:
    check(receiver.topics == [topic], f"a webhook for the topic {topic} got {receiver.topics}")
    receiver.topics.clear()
    await project.cli.run("notify", "remove", target["id"])
    await end_watches(project)


async def settlement(project: Project, random: Random) -> float:
    await project.cli.run("credit", "add", await project.workspace(), "100", "--key", "opening")
    # Only calls with a key are charged.
    await project.restart()
    before = (await project.api.rest("get_usage", {}))["balance_usd"]
    project.server.kill()
    ms = await forced_tick(project, jobs=2)
    check((await project.cli.call("get_usage", {}))["balance_usd"] < before, "a call was not settled")
    return ms
