"""Stripe's signed events, for a project's payments and for the operator's top-ups."""

from functools import partial
from random import Random
from urllib.parse import urlsplit

from parts.tools.browser import Browser
from parts.tools.project import Project
from parts.tools.steps import Step, compare
from rig import stripe
from rig.bench import Bench
from rig.http import Json
from rig.report import check

EVENTS = ("checkout.session.completed", "invoice.paid", "charge.refunded")


async def run(bench: Bench, projects: list[Project]) -> None:
    steps: dict[str, Step[Browser]] = {
        **{f"The project's hook, `{kind}`": partial(pay, kind) for kind in EVENTS},
        "The operator's hook, a top-up": top_up,
        "`/console/credit`": lambda browser, _: browser.get("/console/credit"),
    }
    browsers = {project.size: await Browser.sign_in(project) for project in projects}
    await compare("Stripe's hooks", steps, browsers, bench.size(21, 3))


def payment(reference: str, random: Random) -> Json:
    """It has the fields of a checkout, an invoice and a charge."""
    number, cents = random.getrandbits(48), random.randint(100, 9900)
    return {
        **{"id": f"id_{number}", "customer": f"cus_{number}", "payment_intent": f"pi_{number}"},
        **{"client_reference_id": reference, "payment_status": "paid", "currency": "usd"},
        **dict.fromkeys(("amount_total", "amount_paid", "amount_refunded"), cents),
    }


async def pay(kind: str, browser: Browser, random: Random) -> float:
    project = browser.project
    path = urlsplit((await project.cli.run_json("stripe", "connect", "--secret", stripe.SECRET))["url"]).path
    subject = payment(random.choice(project.links), random)
    ms = await browser.send(stripe.signed(path, stripe.event(kind, subject)), 200)
    latest = (await project.api.rest("list_actions", {"limit": 1}))["actions"][0]
    check((latest["outcome"] or {}).get("evidence") == subject["id"], f"{kind} was not recorded")
    return ms


async def top_up(browser: Browser, random: Random) -> float:
    project = browser.project
    event = stripe.event(EVENTS[0], payment(await project.workspace(), random))
    before = (await project.api.rest("get_usage", {}))["balance_usd"]
    ms = await browser.send(stripe.signed("/hooks/stripe/credit", event), 200)
    check((await project.api.rest("get_usage", {}))["balance_usd"] > before, "a top-up was not credited")
    return ms
