"""Every kind of client at once, under constant faults, on a store that starts in format version 1. Then a recount."""

import asyncio
from collections import Counter
from random import Random
from statistics import median

from parts.soak import recount
from parts.soak.caller import CUT_OFF, REPLAYED
from parts.soak.clients import KINDS
from parts.soak.clients.upgrade import old_opportunities
from parts.soak.fleet import Fleet
from parts.soak.load import Load
from parts.soak.outside import Outside
from parts.soak.site import Site
from rig import version1
from rig.bench import Bench
from rig.dynamo import TRANSACTION, Dynamo, Fault
from rig.function import Function
from rig.product import Cli
from rig.report import check, progress, table

FUNCTIONS = 16
SERVERS, CALLS_TO_A_SERVER = 4, 8
FAULTS: tuple[Fault, ...] = ("throttle", "conflict", "error", "lost reply")
FAULT_RATE = 0.04
# Memory rises for some minutes before it levels off, so a run of two minutes is held to a ceiling and not to a rate.
# A server's is higher because it holds the engine and its cache.
FUNCTION_CEILING_MB, SERVER_CEILING_MB = 40, 140


async def on_functions(bench: Bench) -> None:
    database = bench.scratch / "store/growthlog.db"
    version1.write_store(database, old_opportunities(bench))
    dynamo, outside = await Dynamo.start(bench, database), await Outside.start(bench)
    env = {**outside.settings, **await dynamo.listen()}
    binary = bench.binary("growthlog-lambda")
    fleet = Fleet(lambda: Function.start(bench, [binary], env), FUNCTIONS, calls_each=1)
    site = Site(bench, fleet, Cli(bench, env), outside, dynamo.failed_updates)
    random = Random(1)

    def fault(operation: str) -> Fault | None:
        chosen = random.choice(FAULTS) if site.has_faults and random.random() < FAULT_RATE else None
        if chosen is None or (chosen == "conflict" and operation != TRANSACTION):
            return None
        site.tally[f"Store faults: {chosen}"] += 1
        return chosen

    dynamo.fault = fault
    await soak(site, f"{FUNCTIONS} function processes", FUNCTION_CEILING_MB)


async def on_embedded(bench: Bench) -> None:
    version1.write_store(bench.scratch / "store/growthlog.db", old_opportunities(bench))
    outside = await Outside.start(bench)
    cli = Cli.embedded(bench, "store", outside.settings)
    fleet = Fleet(cli.serve, SERVERS, CALLS_TO_A_SERVER)
    site = Site(bench, fleet, cli, outside, Counter())
    await soak(site, f"{SERVERS} `growthlog serve` processes on one store", SERVER_CEILING_MB)


async def soak(site: Site, where: str, ceiling_mb: int) -> None:
    clients = [kind(site) for kind in KINDS]
    load = Load(site, clients)
    await load.run()
    table(
        f"{site.caller.answered:,} calls over {where}, in {load.seconds:.0f} s.",
        ["Client", "Agents", "Rounds"],
        [[type(client).__name__, client.agents, load.rounds[client]] for client in clients],
    )
    table("What went wrong meanwhile.", ["", "Times"], sorted(site.tally.items()))
    early, late, highest = median(load.resident_mb[1:4]), median(load.resident_mb[-3:]), max(load.resident_mb)
    table(
        f"Resident memory of a process that was never killed, and took {site.fleet.served_by_elder:,} requests.",
        ["", "At 20 to 40% of the time", "At 80 to 100%", "Highest sample"],
        [["MB", early, late, highest]],
    )

    progress("recounting")
    rows = [row for client in clients for row in await client.recount()]
    of_project, _ = await asyncio.gather(recount.verify(site), site.cli.run("check"))
    table("The recount. `growthlog check` found nothing.", ["", "Expected", "Found"], of_project + rows)

    check(site.tally[CUT_OFF], "no kill hit a call")
    check(late, "the watched process ended by itself")
    check(highest <= ceiling_mb, f"a process held {highest:.1f} MB, and may hold {ceiling_mb}")
    # A quick run has few kills.
    if not site.bench.quick:
        check(site.tally[REPLAYED], "nothing failed between a commit and its reply")
