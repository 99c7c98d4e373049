"""`recall` and `get_report`, which read a whole project of 20,000 actions."""

import time
from random import Random
from statistics import median

from rig import inputs
from rig.bench import Bench, memory_mb
from rig.http import Json
from rig.product import Api, Cli
from rig.report import check, table
from rig.timing import ms_since

BATCH = 25
STAGES = ("contacted", "replied", "willing_to_talk", "converted")
REMARK = "Told the designer in Berlin about the export"


async def run(bench: Bench) -> None:
    cli = Cli.embedded(bench, "store")
    key = await cli.init()
    posts = bench.size(5000, 100)
    server = await cli.serve()
    await fill(Api(server.send, key), posts)
    server.kill()

    actions = posts * len(STAGES) + 1
    questions: dict[str, tuple[str, Json]] = {
        "`recall` of one remark": ("recall", {"query": "berlin designer"}),
        "`recall` of a common word": ("recall", {"query": "pricing"}),
        "`get_report` by channel": ("get_report", {}),
        "`get_report` by community": ("get_report", {"by": "community"}),
        "`get_opportunity`, all of it in the last week": ("get_opportunity", {"url": inputs.url(0)}),
    }
    rows = []
    for name, (tool, arguments) in questions.items():
        # A new server for each, so that the peak is this tool's own.
        server = await cli.serve()
        times = []
        for _ in range(bench.size(5, 1)):
            started = time.perf_counter()
            result = await Api(server.send, key).rest(tool, arguments)
            times.append(ms_since(started))
            check(is_right(tool, result, actions), f"{name} answered {str(result)[:500]}")
        rows.append([name, median(times), memory_mb(server.process, "VmHWM")])
        server.kill()
    title = f"{actions:,} actions on {posts:,} opportunities, over REST on the embedded store."
    table(title, ["", "Median, ms", "Peak memory, MB"], rows)


async def fill(api: Api, posts: int) -> None:
    random = Random(0)
    for stage in STAGES:
        for first in range(0, posts, BATCH):
            actions = [
                {"url": inputs.url(post), "stage": stage, "action": {"summary": inputs.text(random, 40)}}
                for post in range(first, first + BATCH)
            ]
            await api.rest("log_actions", {"actions": actions})
    await api.rest("log_action", {"url": inputs.url(posts // 2), "action": {"summary": REMARK}})


def is_right(tool: str, result: Json, actions: int) -> bool:
    if tool == "recall":
        return bool(result["complete"] and result["matches"])
    if tool == "get_report":
        return bool(result["totals"]["actions"] == actions)
    return bool(result["advice"]["community"]["posts_last_7_days"])
