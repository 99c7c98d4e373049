"""Every tool, page, form, hook and job, in a small project and a large one."""

from parts.tools import calls, forms, hooks, hosted, jobs, long_forms, pages
from parts.tools.project import Project
from rig import stripe
from rig.bench import Bench
from rig.mail import Mailbox
from rig.sources import Sources

SETTINGS = {
    "GROWTHLOG_ALLOW_LOCAL_TARGETS": "true",
    "GROWTHLOG_SIGNUP": "open",
    "GROWTHLOG_CALL_PRICE_USD": "0.0001",
    "GROWTHLOG_STRIPE_SECRET": stripe.SECRET,
}


async def run(bench: Bench) -> None:
    sources, mailbox = Sources(), Mailbox()
    env = {**SETTINGS, **await sources.listen(bench), **await mailbox.listen(bench)}
    projects = small, large = [await Project.open(bench, env, size) for size in (100, bench.size(100_000, 2000))]
    await hosted.briefing_cost(bench, projects)
    await pages.run(bench, projects, mailbox)
    await calls.run(bench, small, large, sources)
    await hosted.ways(bench, large)
    await jobs.run(bench, projects, sources)
    await hooks.run(bench, projects)
    await forms.run(bench, projects)
    await long_forms.run(projects)
