"""`log_action` as a Lambda function, beside what a team would build instead."""

import asyncio
import itertools
import time
from collections import defaultdict
from contextlib import suppress
from statistics import median

from parts.contenders import FLOOR, GROWTHLOG, NODE, OLDER, PYTHON, Contender, line_up, versions
from rig.bench import Bench, memory_mb
from rig.dynamo import Dynamo
from rig.function import TIMEOUT_MS, Function
from rig.http import Json
from rig.inputs import typical_call
from rig.product import Api, RefusedError
from rig.report import CheckError, check, ratio, table
from rig.timing import ms_since, timed

STORE_DELAY = 0.005
KILLED_CALLS = 9
serial = itertools.count(1000)

Row = dict[str, float]


async def plain(bench: Bench) -> None:
    dynamo = await Dynamo.start(bench)
    contenders = await line_up(bench, dynamo, tls=False)
    rows = await speeds(bench, dynamo, contenders)
    for name, contender in contenders.items():
        rows[name] |= await costs(bench, dynamo, contender)
    show(bench, "over HTTP", rows)

    kills = {name: await after_kills(bench, dynamo, it) for name, it in contenders.items() if name != FLOOR}
    table(
        f"{KILLED_CALLS} calls, every third killed at its commit and sent again with the same key. "
        f"A peer holds the key until the function's timeout, here {TIMEOUT_MS // 1000} s.",
        ["", "Actions recorded", "Retries refused", "Longest wait, ms"],
        ([name, *row] for name, row in kills.items()),
    )
    check(kills[GROWTHLOG][:2] == (KILLED_CALLS, 0), "growthlog miscounted, or blocked a key, after a kill")


async def over_tls(bench: Bench) -> None:
    dynamo = await Dynamo.start(bench)
    show(bench, "over TLS", await speeds(bench, dynamo, await line_up(bench, dynamo, tls=True)))


def counts(bench: Bench) -> tuple[int, int]:
    """Cold starts and warm calls."""
    return bench.size(21, 3), bench.size(300, 30)


async def log(function: Function, contender: Contender, call: Json) -> Json:
    return await Api(function.send, contender.key).rest("log_action", call)


async def speeds(bench: Bench, dynamo: Dynamo, contenders: dict[str, Contender]) -> dict[str, Row]:
    dynamo.delay = STORE_DELAY
    starts, calls = counts(bench)
    cold, warm = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    alive: dict[str, Function] = {}
    # One start more, which is not counted: it fills the page cache and writes Python's bytecode.
    for _, (name, contender) in itertools.product(range(starts + 1), contenders.items()):
        if name in alive:
            alive[name].kill()
        alive[name] = await contender.start(bench)
        await log(alive[name], contender, typical_call(next(serial)))
        cold[name].append(ms_since(alive[name].started))
    for _, (name, contender) in itertools.product(range(calls), contenders.items()):
        warm[name].append(await timed(log(alive[name], contender, typical_call(next(serial)))))
    return {
        name: {
            "Start to first reply, ms": median(cold[name][1:]),
            "Warm call, ms": median(warm[name]),
            "Peak memory, MB": memory_mb(function.process, "VmHWM"),
        }
        for name, function in alive.items()
    }


async def costs(bench: Bench, dynamo: Dynamo, contender: Contender) -> Row:
    function, thread = await contender.start(bench), next(serial)
    cold, new, known = [
        await dynamo.cost_of(log(function, contender, typical_call(next(serial), where)))
        for where in (None, thread, thread)
    ]
    return {
        "Round trips, cold": cold.trips,
        "Round trips, warm": new.trips,
        "Write units, new URL": round(new.write_units),
        "Write units, known URL": round(known.write_units),
        "Read units, new URL": new.read_units,
    }


async def after_kills(bench: Bench, dynamo: Dynamo, contender: Contender) -> tuple[int, int, float]:
    """Actions recorded, retries refused, and the longest wait for an answer."""
    thread, function = next(serial), await contender.start(bench)
    refused, longest = 0, 0.0
    for number in range(KILLED_CALLS):
        call, started = typical_call(next(serial), thread), time.perf_counter()
        if number % 3 == 0:
            dynamo.on_commit = function.kill
            with suppress(ConnectionError):
                await log(function, contender, call)
            check(function.process.poll() is not None, "a call was answered without a commit")
            dynamo.on_commit = lambda: None
            function = await contender.start(bench)
        reply, refusals = await persist(function, contender, call)
        refused, longest = refused + refusals, max(longest, ms_since(started))
    return reply["opportunity"]["events"], refused, longest


async def persist(function: Function, contender: Contender, call: Json) -> tuple[Json, int]:
    for refusals in range(100):
        with suppress(RefusedError):
            return await log(function, contender, call), refusals
        await asyncio.sleep(0.2)
    raise CheckError("a key stayed blocked for 20 seconds")


def show(bench: Bench, transport: str, rows: dict[str, Row]) -> None:
    bases = [name for name in (FLOOR, OLDER) if name in rows]

    def line(figure: str) -> list[object]:
        ours, peer = rows[GROWTHLOG][figure], min(rows[NODE][figure], rows[PYTHON][figure])
        ratios = [ratio(peer, ours), *(ratio(ours, rows[base][figure]) for base in bases)]
        return [figure, *(row[figure] for row in rows.values()), *ratios]

    starts, calls = counts(bench)
    table(
        f"The store answers after {STORE_DELAY * 1000:.0f} ms, {transport}. "
        f"Medians of {starts} starts and {calls} calls, interleaved. {versions()}.",
        ["", *rows, "Better peer / growthlog", *(f"growthlog / {base.lower()}" for base in bases)],
        map(line, rows[GROWTHLOG]),
    )
