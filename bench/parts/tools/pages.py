"""The redirect and the console's pages."""

import time
from random import Random
from statistics import median
from urllib.parse import urlencode

from parts.tools.project import Project
from rig.bench import Bench
from rig.http import Request
from rig.report import check, ratio, table
from rig.timing import ms_since

BROWSER = {"user-agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"}
SECTIONS = ("opportunities", "opportunities/{id}", "experiments", "playbook", "links", "activity", "packs", "settings")
STATUSES = {"/l/{code}": 302, "/console": 200, **{f"/console/{section}": 200 for section in SECTIONS}}


async def run(bench: Bench, small: Project, large: Project) -> None:
    rounds, rows = bench.size(21, 5), []
    cookies = [await sign_in(project) for project in (small, large)]
    for pattern in STATUSES:
        times = [
            [await visit(it, cookie, pattern, Random(n)) for it, cookie in zip((small, large), cookies, strict=True)]
            for n in range(rounds)
        ]
        in_small, in_large = map(median, zip(*times, strict=True))
        rows.append([f"`{pattern}`", in_small, in_large, ratio(in_large, in_small)])
    table(
        f"Pages on the embedded store, by opportunities in the project. Medians of {rounds} visits, in ms.",
        ["", f"{small.size:,}", f"{large.size:,}", "Large / small"],
        rows,
    )


async def sign_in(project: Project) -> str:
    headers = {"content-type": "application/x-www-form-urlencoded", "origin": project.server.origin}
    form = urlencode({"key": project.api.key}).encode()
    response = await project.server.send(Request("POST", "/console/sign-in", headers, form))
    check("set-cookie" in response.headers, f"signing in to the console gave status {response.status}")
    return response.headers["set-cookie"].partition(";")[0]


async def visit(project: Project, cookie: str, pattern: str, random: Random) -> float:
    path = pattern.format(code=random.choice(project.links), id=await project.known_id(random))
    started = time.perf_counter()
    response = await project.server.send(Request("GET", path, {**BROWSER, "cookie": cookie}))
    elapsed = ms_since(started)
    check(response.status == STATUSES[pattern], f"{path} gave status {response.status}")
    return elapsed
