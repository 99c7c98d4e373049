"""Mending one very large history, and upgrading a large store of format version 1."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from subprocess import PIPE

from rig import version1
from rig.bench import Bench, Process, memory_mb, peak_until_exit
from rig.digests import base62, write_export
from rig.http import Json, Request
from rig.product import LONGEST_COMMAND, Api, Cli, RefusedError, Server
from rig.report import check, progress, table
from rig.timing import timed

LINKS = 60
ROUNDS = 26
EXPERIMENTS_IN_A_ROUND = 5
POLL = 0.02


async def run(bench: Bench) -> None:
    rows = []
    for signups in (bench.size(3000, 100), bench.size(30_000, 300)):
        rows += await mend(bench, signups)
    head = ["", "Sign-ups", "Seconds", "CPU seconds", "Slowest `/healthz`, ms", "Peak memory, MB"]
    table("One opportunity. During `forget`, a sign-up arrives every second.", head, rows)

    rows = [await upgrade(bench, count) for count in (bench.size(10_000, 100), bench.size(100_000, 1000))]
    head = ["Opportunities", "Seconds", "CPU seconds", "Peak memory, MB", "Lines of progress"]
    table("`growthlog upgrade` from format version 1.", head, rows)


def cpu_seconds(child: Process) -> float:
    fields = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def signup(code: str) -> Json:
    return {"link_code": code, "action": {"summary": "Signed up"}, "outcome": {"type": "signup"}}


async def small_launch(bench: Bench, name: str) -> list[Json]:
    """The export of one opportunity with its links, and with one sign-up in each round of experiments."""
    cli = Cli.embedded(bench, name)
    key, server = await cli.init(), await cli.serve()
    call = Api(server.send, key).rest
    post = {"url": "https://forum.example/launch", "stage": "contacted", "action": {"summary": "Posted"}}
    opportunity = (await call("log_action", post))["opportunity"]["id"]
    for _ in range(LINKS):
        link = await call("track", {"type": "link", "url": "https://acme.example/", "opportunity_id": opportunity})
    running: list[str] = []
    for _ in range(ROUNDS):
        while running:
            await call("track", {"id": running.pop(), "closed": True})
        for _ in range(EXPERIMENTS_IN_A_ROUND):
            made = await call("track", {"type": "experiment", "name": "Test", "metric": "signup", "target": 10**6})
            running.append(made["experiment"]["id"])
            await call("track", {"id": opportunity, "experiment_id": running[-1]})
        await call("log_action", signup(link["link"]["code"]))
    server.kill()
    return [json.loads(line) for line in (await cli.run("export")).splitlines()][:-1]


def with_signups(lines: list[Json], signups: int) -> Iterator[Json]:
    """Copies the sign-ups until there are this many, over all the links."""
    models = [line for line in lines if line.get("body", {}).get("action", {}).get("outcome")]
    codes = [line["code"] for line in lines if line["type"] == "link"]
    opportunity = next(line for line in lines if line["type"] == "opportunity")
    version, count = opportunity["version"], signups - len(models)
    yield from ({**line, "version": version + count} if line is opportunity else line for line in lines)
    for n in range(1, count + 1):
        model = models[(n - 1) * len(models) // count]
        at = (datetime.fromisoformat(models[-1]["at"]) + timedelta(microseconds=n)).isoformat()
        action = {**model["body"]["action"], "occurred_at": at, "link": codes[n % len(codes)]}
        yield {**model, "id": model["id"][:-5] + base62(version + n, 5), "at": at, "body": {"action": action}}


async def mend(bench: Bench, signups: int) -> list[list[object]]:
    progress(f"{signups:,} sign-ups")
    lines = await small_launch(bench, f"small-{signups}")
    write_export(path := bench.scratch / "launch.jsonl", map(json.dumps, with_signups(lines, signups)))
    cli = Cli.embedded(bench, f"launch-{signups}")
    key = await cli.init()
    await measure_command(bench, cli, "import", str(path))
    server = await cli.serve()
    call = Api(server.send, key).rest

    ids = {kind: next(line for line in lines if line["type"] == kind) for kind in ("opportunity", "event", "link")}
    opportunity = ids["opportunity"]["id"]
    other = (await call("track", {"type": "opportunity", "contact": "Ana"}))["opportunity"]["id"]
    rows = []
    for tool, work in [
        ("undo_action", call("undo_action", {"action_id": ids["event"]["id"]})),
        ("merge_opportunities", call("merge_opportunities", {"from_id": other, "into_id": opportunity})),
    ]:
        rows.append([f"`{tool}`", signups, *await measure_call(server, work)])
        counted = (await call("get_briefing", {}))["outcomes"][0]["count"]
        check(counted == signups, f"after `{tool}` there are {counted} sign-ups, and not {signups}")

    traffic = asyncio.create_task(sign_up_every_second(Api(server.send, key), ids["link"]["code"]))
    rows.append(["`forget`", signups, *await measure_call(server, forget(Api(server.send, key), opportunity))])
    await traffic
    check((await call("get_briefing", {}))["outcomes"] == [], "forgotten sign-ups are still counted")
    server.kill()
    await cli.run("check")
    return rows


async def sign_up_every_second(api: Api, code: str) -> None:
    """Until the link is erased."""
    try:
        while True:
            await api.rest("log_action", signup(code))
            await asyncio.sleep(1)
    except RefusedError as error:
        check(error.code in ("link_not_found", "opportunity_not_found"), str(error))


async def forget(api: Api, opportunity: str) -> None:
    """Repeats the call for as long as it runs out of time."""
    for _ in range(50):
        try:
            await api.rest("forget", {"opportunity_id": opportunity})
        except RefusedError as error:
            check(error.code == "unavailable", str(error))
        else:
            return
    check(False, "`forget` does not end")


async def measure_call(server: Server, work: Awaitable[object]) -> tuple[float, float, float, float]:
    cpu_before, slowest = cpu_seconds(server.process), 0.0
    task = asyncio.create_task(timed(work))
    while not task.done():
        slowest = max(slowest, await timed(server.send(Request("GET", "/healthz"))))
        await asyncio.sleep(POLL)
    return await task / 1000, cpu_seconds(server.process) - cpu_before, slowest, memory_mb(server.process, "VmHWM")


async def measure_command(bench: Bench, cli: Cli, *arguments: str) -> tuple[float, float, float, int]:
    """Seconds, CPU seconds, peak memory, and the lines that it wrote to stderr."""
    started, cpu_before = time.perf_counter(), sum(os.times()[2:4])
    child = bench.spawn([bench.binary("growthlog"), *arguments], cli.env, stderr=PIPE)
    peak = await peak_until_exit(child, LONGEST_COMMAND)
    errors = child.communicate()[1].decode()
    check(child.returncode == 0, f"`growthlog {arguments[0]}` failed: {errors[-500:]}")
    return time.perf_counter() - started, sum(os.times()[2:4]) - cpu_before, peak, len(errors.splitlines())


async def upgrade(bench: Bench, count: int) -> list[object]:
    progress(f"upgrading {count:,} opportunities")
    cli = Cli.embedded(bench, f"version1-{count}")
    version1.write_store(Path(cli.env["GROWTHLOG_DATA"], "growthlog.db"), count)
    figures = await measure_command(bench, cli, "upgrade")
    funnel = (await cli.call("get_briefing", {"project": version1.PROJECT}))["funnel"]
    check(funnel["contacted"] == count + 1, f"after the upgrade, the funnel is {funnel}")
    return [count, *figures]
