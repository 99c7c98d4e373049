"""The console's forms, each filled in from the page that shows it."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from statistics import median
from urllib.parse import quote, urlencode, urlsplit

from parts.tools.browser import FORM, Browser
from parts.tools.jobs import Receiver
from parts.tools.project import Project
from parts.tools.steps import show
from rig import inputs, stripe
from rig.bench import Bench
from rig.html_forms import forms_in
from rig.product import PROJECT
from rig.report import CheckError, progress

SETTINGS = "/console/settings"
# These answer with a page, and all others with a redirect.
SHOWING_A_SECRET = ("key", "notify")


@dataclass
class Walk:
    """One person's way through the console, and the milliseconds that each form took."""

    browser: Browser
    times: dict[str, list[float]] = field(default_factory=dict)

    async def press(self, page: str, job: str, /, **typed: str) -> str:
        """Sends the page's first form for the job, or the one with the given `id`. Returns the page it leads to."""
        await self.browser.get(page)
        forms = (form for form in forms_in(self.browser.last.body.decode()) if form.get("do") == job)
        if not (form := next((form for form in forms if typed.get("id") in (None, form.get("id"))), None)):
            raise CheckError(f"{page} has no form `{job}`")
        status = 200 if job in SHOWING_A_SECRET else 303
        ms = await self.browser.post(page, FORM, urlencode({**form, **typed}).encode(), status)
        self.times.setdefault(job, []).append(ms)
        return urlsplit(self.browser.last.headers.get("location", page)).path


async def run(bench: Bench, projects: list[Project]) -> None:
    receiver = Receiver()
    await receiver.listen(bench)
    small, large = walks = [Walk(await Browser.sign_in(project)) for project in projects]
    rounds = bench.size(7, 2)
    for number in range(rounds):
        progress(f"the console's forms, round {number + 1}")
        for walk in walks:
            for errand in (outreach, strangers, playbook, experiment_and_link, inbox, account, member):
                await errand(walk, Random(f"{errand.__name__} {number}"))
            await outlets(walk, receiver)
            await walk.browser.project.tidy()
    rows = {f"`{job}`": [median(small.times[job]), median(large.times[job])] for job in small.times}
    show(f"The console's forms, by their field `do`. Medians of {rounds} rounds", [it.size for it in projects], rows)


def id_in(page: str) -> str:
    return page.rpartition("/")[2]


async def outreach(walk: Walk, random: Random) -> None:
    project = walk.browser.project
    page = await walk.press("/console/opportunities", "opportunity", url=project.new_url())
    await walk.press(page, "edit", title=inputs.text(random, 10), note=inputs.text(random, 25))
    await walk.press(page, "join", experiment_id=random.choice(project.experiments))
    await walk.press(page, "log", summary=inputs.text(random, 40))
    action = await walk.browser.find_on(page, r"(/console/activity/\w+)")
    await walk.press(action, "edit-action", summary=inputs.text(random, 40))
    for job in ("followed-up", "replied", "answered", "snooze"):
        await walk.press(page, job)
    await walk.press(page, "reschedule", next_followup=str(date.today() + timedelta(random.randint(1, 30))))
    await walk.press(page, "unschedule")
    await walk.press(page, "restage", stage="willing_to_talk")
    await walk.press(page, "drop")
    await walk.press(page, "undo")
    duplicate = await project.new_history(random)
    await walk.press(page, "merge", **{"from": duplicate["opportunity"]["id"]})
    await walk.press(f"/console/forget/{id_in(page)}", "forget")


async def strangers(walk: Walk, _: Random) -> None:
    """The forms that say where not to write."""
    url = walk.browser.project.new_url()
    for job in ("dismiss", "restore", "claim"):
        await walk.press(f"/console/search?q={quote(url, safe='')}", job)
    page = await walk.press("/console/opportunities", "opportunity", url=url)
    await walk.press(page, "stop")
    await walk.press(f"/console/allow-contact/{id_in(page)}", "allow-contact")


async def playbook(walk: Walk, random: Random) -> None:
    name = f"about{random.getrandbits(32)}"
    for job, subject in {"add-topic": {"topic": name}, "add-community": {"community": f"r/{name}"}}.items():
        await walk.press("/console/playbook", job, **subject, text=inputs.text(random, 40))
        page = await walk.browser.find_on("/console/playbook", rf"(/console/playbook/\w+)[^>]*>[^<]*{name}")
        await walk.press(page, "edit-note", text=inputs.text(random, 40))
        await walk.press(page, "remove-note")
        await walk.press(page, "put-back")
        await walk.press(f"/console/forget-note/{id_in(page)}", "forget-note")


async def experiment_and_link(walk: Walk, random: Random) -> None:
    page = await walk.press("/console/experiments", "experiment", name=inputs.text(random, 4), target="10")
    await walk.press(page, "edit-experiment", target=str(random.randint(11, 99)))
    for job in ("cancel-experiment", "reopen-experiment", "cancel-experiment"):
        await walk.press(page, job)

    customer = f"cus_{random.getrandbits(48)}"
    page = await walk.press("/console/links", "link", url=f"https://acme.example/{random.getrandbits(32)}")
    await walk.press(page, "edit-link", title=inputs.text(random, 4))
    await walk.press(page, "outcome", type="signup", customer=customer)
    await walk.press("/console/forget-customer", "forget-customer", customer=customer)
    for job in ("end-link", "reopen-link", "end-link"):
        await walk.press(page, job)


async def inbox(walk: Walk, random: Random) -> None:
    await walk.press("/console/inbox", "watch", query=inputs.text(random, 3))
    await walk.press("/console/inbox", "end-watch")
    await walk.press("/console/inbox", "keep")


async def account(walk: Walk, random: Random) -> None:
    name = f"name{random.getrandbits(32)}"
    await walk.press(SETTINGS, "key", name=name)
    await walk.press(await walk.browser.find_on(SETTINGS, rf"{name}.*?(/console/revoke/\w+)"), "revoke")
    await walk.press(SETTINGS, "rename", name=name)
    await walk.press(SETTINGS, "zone", timezone="Asia/Shanghai")
    await walk.press(SETTINGS, "zone", timezone="UTC")
    await walk.press("/console/packs", "pack-off", id="seo")
    await walk.press("/console/packs", "pack-on", id="seo")
    await walk.press(SETTINGS, "project", slug=name)
    await walk.press(f"{SETTINGS}?project={name}", "default")
    await walk.press(f"{SETTINGS}?project={PROJECT}", "default")


async def member(walk: Walk, random: Random) -> None:
    address = f"member{random.getrandbits(32)}@acme.example"
    await walk.press(SETTINGS, "invite", email=address)
    page = await walk.browser.find_on(SETTINGS, rf"{address}.*?(/console/members/\w+)")
    await walk.press(page, "member-scope", scope="read")
    await walk.press(page, "remove-member")


async def outlets(walk: Walk, receiver: Receiver) -> None:
    """The project has a calendar address already, which was made for timing its page."""
    await walk.press(SETTINGS, "notify", secret=receiver.url)
    for job in ("notify-test", "notify-remove", "calendar-off", "calendar"):
        await walk.press(SETTINGS, job)
    await walk.press(SETTINGS, "stripe", secret=stripe.SECRET)
    for job in ("stripe-test-on", "stripe-test-off", "stripe-off"):
        await walk.press(SETTINGS, job)
