"""One tick of the function with 500 watches due, on sources and feeds that take 200 ms."""

import json
import time
from collections import Counter

from rig.bench import Bench, memory_mb
from rig.dynamo import Dynamo
from rig.function import TICK, Function
from rig.product import Api, Cli
from rig.report import check, progress, table
from rig.sources import RESULTS, Sources

WATCHES_EACH = 20
SOURCE_DELAY = 0.2
STORE_DELAY = 0.005
# Every watch of a workspace is one of these in turn. GitHub and Stack Exchange have quotas for only a few a minute.
KINDS = ("hackernews", "bluesky", "/feed", "/feed", "hackernews", "/feed", "bluesky", "/feed", "/feed", "/large-feed")


async def run(bench: Bench) -> None:
    dynamo, sources = await Dynamo.start(bench), Sources()
    env = {**await dynamo.listen(), **await sources.listen(bench), "GROWTHLOG_ALLOW_LOCAL_TARGETS": "true"}
    binary = bench.binary("growthlog-lambda")
    caller = await Function.start(bench, [binary], env)
    workspaces = [Api(caller.send, await Cli(bench, env).init()) for _ in range(bench.size(25, 3))]
    for workspace in workspaces:
        for number in range(WATCHES_EACH):
            kind = KINDS[number % len(KINDS)]
            feed = {"url": f"{sources.origin}{kind}?n={number}"}
            search = {"query": f"crm {number}", "sources": [kind]}
            await workspace.rest("track", {"type": "watch", **(feed if kind.startswith("/") else search)})

    progress("ticking")
    function = await Function.start(bench, [binary], env)
    sources.delay, dynamo.delay = SOURCE_DELAY, STORE_DELAY
    started = time.perf_counter()
    ticked = json.loads(await function.invoke(TICK))
    seconds, peak = time.perf_counter() - started, memory_mb(function.process, "VmHWM")
    dynamo.delay = 0
    due = len(workspaces) * WATCHES_EACH
    table(
        f"A cold function's tick, on the first run of {due} watches in {len(workspaces)} workspaces: 40% searches, "
        f"50% small feeds and 10% feeds of 1 MB. The store answers after {STORE_DELAY * 1000:.0f} ms. "
        "The limits are 28 s and 128 MB.",
        ["Jobs run", "Failed", "Left for the next tick", "Seconds", "Peak MB"],
        [[ticked["ran"], ticked["failed"], ticked["left"], seconds, peak]],
    )
    check(ticked["failed"] == 0, "jobs failed")
    # What a slow machine leaves, a later tick must finish.
    while ticked["left"]:
        ticked = json.loads(await function.invoke(TICK))
        check(ticked["ran"] and not ticked["failed"], f"a later tick answered {ticked}")

    inboxes = [await workspace.rest("list_inbox", {"limit": 100}) for workspace in workspaces]
    statuses = Counter(watch["status"] for inbox in inboxes for watch in inbox["watches"])
    check(statuses == {"ok": due}, f"the watches are {dict(statuses)}")
    sizes = {len(inbox["items"]) for inbox in inboxes}
    check(sizes == {3 * RESULTS}, f"three places have {RESULTS} posts each, and the inboxes hold {sizes}")
