"""Varied, seeded arguments for every tool. Making them may take calls of its own, which are not timed."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from parts.tools.project import Project
from rig import inputs, sources
from rig.http import Json


@dataclass(frozen=True)
class Case:
    tool: str
    variant: str
    arguments: Callable[[Project, Random], Json | Awaitable[Json]]
    is_right: Callable[[Json], object]
    source_delay: float = 0.0
    # It reads or rewrites the whole project, so it gets fewer rounds.
    is_heavy: bool = False

    @property
    def name(self) -> str:
        return f"`{self.tool}`{self.variant and ', '}{self.variant}"


def day(random: Random) -> str:
    return str(date.today() + timedelta(random.randint(-20, 0)))


def opportunity_filter(project: Project, random: Random) -> Json:
    filters = {
        "stage": random.choice(inputs.STAGES),
        "channel": random.choice(inputs.CHANNELS),
        "experiment_id": random.choice(project.experiments),
        "due_before": day(random),
    }
    return dict([random.choice(list(filters.items()))])


def action_filter(project: Project, random: Random) -> Json:
    return random.choice(({"since": day(random)}, {"experiment_id": random.choice(project.experiments)}))


def report(_: Project, random: Random) -> Json:
    return {"since": day(random), "by": random.choice(("channel", "community", "variant", "week", "agent"))}


def experiment_report(project: Project, random: Random) -> Json:
    return {"experiment_id": random.choice(project.experiments)}


def counts_actions(result: Json) -> object:
    return result["totals"]["actions"]


def query(_: Project, random: Random) -> Json:
    return {"query": inputs.text(random, 5), "limit": sources.RESULTS}


def new_opportunity(project: Project, random: Random) -> Json:
    return {"type": "opportunity", "url": project.new_url(), "title": inputs.text(random, 10)}


def new_link(_: Project, random: Random) -> Json:
    return {"type": "link", "url": f"https://acme.example/{random.random()}", "channel": random.choice(inputs.CHANNELS)}


def new_experiment(_: Project, random: Random) -> Json:
    return {"type": "experiment", "name": inputs.text(random, 5), "metric": "replied", "target": random.randint(1, 50)}


async def new_watch(project: Project, random: Random) -> Json:
    """The last one is ended first, since a project has only so many."""
    for watch in (await project.api.rest("list_inbox", {"limit": 1}))["watches"]:
        await project.api.rest("track", {"id": watch["id"], "closed": True})
    return {"type": "watch", "query": f"{inputs.text(random, 5)} {time.time()}", "sources": ["hackernews"]}


async def undo(project: Project, random: Random) -> Json:
    return {"action_id": (await project.new_history(random))["action_id"]}


async def merge(project: Project, random: Random) -> Json:
    return {side: (await project.new_history(random))["opportunity"]["id"] for side in ("from_id", "into_id")}


async def forget(project: Project, random: Random) -> Json:
    return {"opportunity_id": (await project.new_history(random))["opportunity"]["id"]}


def batch(project: Project, random: Random) -> Json:
    actions = [project.action(random, project.new_url()) for _ in range(25)]
    keys = [action.pop("idempotency_key") for action in actions]
    return {"actions": actions, "idempotency_key": keys[0]}


def targets(project: Project, random: Random) -> Json:
    urls = [project.known_url(random) for _ in range(5)] + [project.new_url() for _ in range(5)]
    return {"targets": [{"url": url} for url in urls]}


def note(_: Project, random: Random) -> Json:
    return {"community": f"r/club{random.randint(1, 20)}", "text": f"{inputs.text(random, 20)} {time.time()}"}


def has(name: str) -> Callable[[Json], object]:
    return lambda result: result.get(name)


def is_page(result: Json) -> bool:
    return "next_cursor" in result


def four_sources_answered(result: Json) -> bool:
    return [len(source.get("items", [])) for source in result["sources"]] == [sources.RESULTS] * 4


# Reads come first, so that they see the project as it was filled.
CASES = (
    Case("get_briefing", "", lambda *_: {}, has("due")),
    Case("get_report", "", report, counts_actions),
    Case("get_report", "of an experiment", experiment_report, counts_actions),
    Case("get_opportunity", "", lambda it, random: {"url": it.known_url(random)}, has("opportunity")),
    Case("list_opportunities", "", lambda *_: {}, has("opportunities")),
    Case("list_opportunities", "filtered", opportunity_filter, is_page),
    Case("list_opportunities", "no match", lambda *_: {"query": "absent"}, is_page, is_heavy=True),
    Case("recall", "", lambda _, random: {"query": random.choice(inputs.WORDS)}, has("matches"), is_heavy=True),
    Case("list_actions", "", lambda *_: {}, has("actions")),
    Case("list_actions", "filtered", action_filter, has("actions")),
    Case("list_experiments", "", lambda *_: {}, has("experiments")),
    Case("list_links", "", lambda *_: {}, has("links")),
    Case("list_inbox", "", lambda *_: {}, has("items")),
    Case("list_projects", "", lambda *_: {}, has("projects")),
    Case("get_usage", "", lambda *_: {}, has("packs")),
    Case("search_signals", "", query, four_sources_answered),
    Case("search_signals", "4 sources of 200 ms", query, four_sources_answered, source_delay=0.2),
    Case("search_web", "", query, has("items")),
    Case("search_news", "", query, has("items")),
    Case("log_action", "known URL", lambda it, random: it.action(random, it.known_url(random)), has("action_id")),
    Case("log_action", "new URL", lambda it, random: it.action(random, it.new_url()), has("action_id")),
    Case("log_actions", "25 new URLs", batch, has("results"), is_heavy=True),
    Case("claim", "10 targets", targets, has("targets")),
    Case("dismiss", "", lambda it, _: {"urls": [it.new_url()]}, has("dismissed")),
    Case("remember", "", note, has("note")),
    Case("track", "opportunity", new_opportunity, has("created")),
    Case("undo_action", "", undo, has("opportunity")),
    Case("merge_opportunities", "", merge, has("action_id")),
    Case("forget", "", forget, has("forgotten"), is_heavy=True),
    Case("track", "link", new_link, has("link")),
    Case("track", "experiment", new_experiment, has("experiment")),
    Case("track", "watch", new_watch, has("created")),
)
