"""Every tool through REST, MCP and the command, in a small project and a large one."""

import inspect
import time
from collections import defaultdict
from random import Random
from statistics import median

from parts.tools.cases import CASES, Case
from parts.tools.project import Project
from rig.bench import Bench
from rig.report import check, progress, ratio, table
from rig.sources import Sources
from rig.timing import ms_since

FEW = 3


async def run(bench: Bench, small: Project, large: Project, sources: Sources) -> None:
    missing = await small.api.tool_names() - {case.tool for case in CASES}
    check(not missing, f"no case times {missing}")

    rounds, rows = bench.size(21, 5), []
    for case in CASES:
        progress(case.name)
        sources.delay = case.source_delay
        ms = await medians(case, [small, large], min(rounds, FEW) if case.source_delay or case.is_heavy else rounds)
        mcp, rest = (ms[small.size, way] + ms[large.size, way] for way in ("MCP", "REST"))
        rows.append([case.name, *ms.values(), ratio(mcp, rest), ratio(ms[large.size, "REST"], ms[small.size, "REST"])])
    columns = [f"{way}, {project.size:,}" for project in (small, large) for way in project.ways]
    table(
        "Tools on the embedded store, by way in and opportunities in the project, in ms. "
        f"Medians of {rounds} calls, or of {FEW} for those that take long.",
        ["", *columns, "MCP / REST", "Large / small, REST"],
        rows,
    )


async def medians(case: Case, projects: list[Project], rounds: int) -> dict[tuple[int, str], float]:
    """In a round every way gets like arguments, in an order that changes."""
    turns = [(project, way) for project in projects for way in project.ways]
    times: defaultdict[tuple[int, str], list[float]] = defaultdict(list)
    for number in range(rounds):
        for project, way in Random(number).sample(turns, len(turns)):
            made = case.arguments(project, Random(f"{case.name} {number}"))
            arguments = await made if inspect.isawaitable(made) else made
            started = time.perf_counter()
            result = await project.ways[way](case.tool, arguments)
            times[project.size, way].append(ms_since(started))
            check(case.is_right(result), f"{case.name} over {way} answered {str(result)[:500]}")
            await project.tidy()
    return {(project.size, way): median(times[project.size, way]) for project, way in turns}
