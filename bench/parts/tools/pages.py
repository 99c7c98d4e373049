"""The redirect, the calendar, the console's pages and the pages that lead into it."""

from functools import partial
from random import Random
from urllib.parse import quote, urlencode, urlsplit

from parts.tools.browser import Browser
from parts.tools.project import Project
from parts.tools.steps import Step, compare
from rig import inputs
from rig.bench import Bench
from rig.http import encode
from rig.mail import Mailbox
from rig.timing import timed

CALLBACK = "http://127.0.0.1/callback"
# The Credit page is timed with the hooks, which fill its ledger.
CONSOLE = """
    inbox log search?q={word} search?q={url} reports
    opportunities opportunities?stage={stage} opportunities/{opportunity} forget/{opportunity}
    allow-contact/{opportunity} playbook playbook/{note} forget-note/{note} experiments experiments/{experiment}
    links links/{code} link-outcomes/{code} activity activity/{action} packs settings members/{member} revoke/{key}
    import forget-customer delete-project delete-workspace download/parts?of=everything download?of=everything&part=1
    download?of=opportunities&part=1 download?of=actions&part=1 enter?code={invitation} style.css
"""
STATUSES = {
    "/l/{code}": 302,
    "/calendar/{calendar}": 200,
    "/console": 200,
    **{f"/console/{page}": 200 for page in CONSOLE.split()},
    "/authorize?{authorization}": 200,
}
SIGNED_OUT = ("/", "/signup", "/console/sign-in")


async def run(bench: Bench, projects: list[Project], mailbox: Mailbox) -> None:
    browsers = {project.size: await Browser.sign_in(project) for project in projects}
    made = {size: await make_records(browser, mailbox) for size, browser in browsers.items()}

    async def visit(pattern: str, browser: Browser, random: Random) -> float:
        path = pattern.format(**made[browser.project.size], **await pick_records(browser, random))
        return await browser.get(path, STATUSES[pattern])

    steps: dict[str, Step[Browser]] = {
        **{f"`{pattern}`": partial(visit, pattern) for pattern in STATUSES},
        **{f"`{path}`": partial(visit_signed_out, path) for path in SIGNED_OUT},
        # This is last, since a key keeps only its newest sign-ins.
        "Signing in with a key": lambda browser, _: timed(Browser.sign_in(browser.project)),
    }
    await compare("Pages", steps, browsers, bench.size(21, 3))


async def visit_signed_out(path: str, browser: Browser, _: Random) -> float:
    return await Browser(browser.project).get(path)


async def make_records(browser: Browser, mailbox: Mailbox) -> dict[str, str]:
    """Makes one of each thing that only a page needs, and returns what stands for it in a path."""
    project, made = browser.project, {}
    made["calendar"] = urlsplit((await project.cli.run_json("calendar"))["url"]).path.removeprefix("/calendar/")

    await project.api.rest("remember", {"topic": "Tone", "text": "Answer the question first."})
    made["note"] = await browser.find_on("/console/playbook", r"/console/playbook/(\w+)")

    await browser.submit("/console/settings", do="invite", email="ana@acme.example", scope="write")
    made["invitation"] = mailbox.latest.partition("?code=")[2].split()[0]
    made["member"] = await browser.find_on("/console/settings", r"/console/members/(\w+)")
    made["key"] = browser.find(r"/console/revoke/(\w+)")

    await browser.post("/register", "application/json", encode({"redirect_uris": [CALLBACK]}), status=201)
    client = {"client_id": browser.find(r'"client_id":"(.+?)"'), "redirect_uri": CALLBACK, "response_type": "code"}
    made["authorization"] = urlencode({**client, "code_challenge": "A" * 43, "code_challenge_method": "S256"})
    return made


async def pick_records(browser: Browser, random: Random) -> dict[str, str]:
    project = browser.project
    return {
        "code": random.choice(project.links),
        "experiment": random.choice(project.experiments),
        "action": random.choice(project.actions),
        "opportunity": await project.known_id(random),
        "url": quote(project.known_url(random), safe=""),
        "word": quote(random.choice(inputs.WORDS)),
        "stage": random.choice(inputs.STAGES),
    }
