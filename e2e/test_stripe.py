"""Stripe's hook on `growthlog serve`. The events follow Stripe's API reference, and its own library signs them."""

import json
import os
import re
import subprocess
import time
import unittest
from collections.abc import Callable
from http.client import HTTPConnection
from itertools import count, permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from stripe import WebhookSignature

from built import BINARY

Json = dict[str, Any]
# Given an id that is new for each run and a link's code, the events of one sale.
Sale = Callable[[str, str], list[Json]]

SECRET = "whsec_0nlyForThisTest"
PERSON = {"name": "Jenny Rosen", "email": "jenny@example.com", "address": {"line1": "27 Fredrick Ave"}}
IDS = count()


def event(kind: str, subject: Json) -> Json:
    envelope = {"id": f"evt_{next(IDS)}", "object": "event", "created": int(time.time()), "livemode": True}
    return {**envelope, "type": kind, "data": {"object": subject}}


def checkout(run: str, code: str | None, kind: str = "completed", **fields: object) -> Json:
    session = {
        "id": f"cs_{run}",
        "object": "checkout.session",
        "mode": "payment",
        "status": "complete",
        "payment_status": "paid",
        "amount_total": 4900,
        "currency": "usd",
        "client_reference_id": code,
        "customer": f"cus_{run}",
        "customer_details": PERSON,
        "invoice": None,
        "payment_intent": f"pi_{run}",
        "metadata": {},
    }
    return event(f"checkout.session.{kind}", session | fields)


def subscribed(run: str, code: str, **fields: object) -> Json:
    subscription = {"subscription": f"sub_{run}", "invoice": f"in_{run}_1", "payment_intent": None}
    return checkout(run, code, "completed", mode="subscription", **subscription, **fields)


def invoice(run: str, number: int, cents: int, code: str | None = None) -> Json:
    details = {"subscription": f"sub_{run}", "metadata": {"growthlog_code": code} if code else {}}
    subject = {
        "id": f"in_{run}_{number}",
        "object": "invoice",
        "amount_paid": cents,
        "currency": "usd",
        "customer": f"cus_{run}",
        "customer_name": PERSON["name"],
        "parent": {"type": "subscription_details", "subscription_details": details},
        "status_transitions": {"paid_at": int(time.time())},
    }
    return event("invoice.paid", subject)


def refund(run: str, so_far: int, **fields: object) -> Json:
    charge = {
        "id": f"ch_{run}",
        "object": "charge",
        "amount_refunded": so_far,
        "captured": True,
        "currency": "usd",
        "customer": f"cus_{run}",
        "payment_intent": f"pi_{run}",
        "billing_details": PERSON,
    }
    return event("charge.refunded", charge | fields)


# Each sale, with the number of payments in it and what it earns.
SALES: dict[str, tuple[Sale, int, str, float]] = {
    "a one-off payment": (lambda run, code: [checkout(run, code)], 1, "usd", 49),
    "a code in the metadata": (
        lambda run, code: [checkout(run, "order_1234", metadata={"growthlog_code": code})],
        1,
        "usd",
        49,
    ),
    "a one-off payment with an invoice": (
        lambda run, code: [checkout(run, code, invoice=f"in_{run}_1"), invoice(run, 1, 4900)],
        1,
        "usd",
        49,
    ),
    "a guest with a refund": (
        lambda run, code: [checkout(run, code, customer=None), refund(run, 900, customer=None)],
        1,
        "usd",
        40,
    ),
    "a trial": (
        lambda run, code: [
            subscribed(run, code, amount_total=0, payment_status="no_payment_required"),
            invoice(run, 1, 0),
            invoice(run, 2, 1900),
        ],
        1,
        "usd",
        19,
    ),
    "a subscription with renewals": (
        lambda run, code: [subscribed(run, code), invoice(run, 1, 4900), invoice(run, 2, 4900), invoice(run, 3, 5900)],
        3,
        "usd",
        157,
    ),
    "a subscription with no checkout": (
        lambda run, code: [invoice(run, 1, 1000, code), invoice(run, 2, 1000)],
        2,
        "usd",
        20,
    ),
    "a late bank payment": (
        lambda run, code: [
            checkout(run, code, payment_status="unpaid", currency="eur"),
            checkout(run, code, "async_payment_succeeded", currency="eur"),
        ],
        1,
        "eur",
        49,
    ),
    "two partial refunds": (
        lambda run, code: [checkout(run, code), refund(run, 1000), refund(run, 2550)],
        1,
        "usd",
        23.5,
    ),
    "yen": (
        lambda run, code: [checkout(run, code, currency="jpy"), refund(run, 400, currency="jpy")],
        1,
        "jpy",
        4500,
    ),
    "dinars": (lambda run, code: [checkout(run, code, currency="kwd", amount_total=5500)], 1, "kwd", 5.5),
}


class StripeHook(unittest.TestCase):
    def setUp(self) -> None:
        folder = Path(self.enterContext(TemporaryDirectory()))
        self.env = {
            "PATH": os.environ["PATH"],
            "AWS_EC2_METADATA_DISABLED": "true",
            "GROWTHLOG_DATA": str(folder / "data"),
            "GROWTHLOG_WRITES_PER_MINUTE": "100000",
        }
        self.key = json.loads(self.command("init", "--project", "acme", "--timezone", "UTC", "--json"))["key"]
        self.connected = self.command("stripe", "connect", "--secret", SECRET, "--json")
        self.hook = urlsplit(json.loads(self.connected)["url"]).path
        self.log = folder / "log"
        serve = [str(BINARY), "serve", "--listen", "127.0.0.1:0"]
        log = self.enterContext(self.log.open("w"))
        server = self.enterContext(subprocess.Popen(serve, env=self.env, stdout=subprocess.PIPE, stderr=log, text=True))
        self.addCleanup(server.terminate)
        assert server.stdout
        self.port = int(re.findall(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[0])

    def command(self, *arguments: str) -> str:
        return subprocess.run([BINARY, *arguments], env=self.env, check=True, capture_output=True, text=True).stdout

    def post(self, path: str, body: str, headers: dict[str, str]) -> tuple[int, Json]:
        connection = HTTPConnection("127.0.0.1", self.port)
        try:
            connection.request("POST", path, body.encode(), headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def call(self, tool: str, **arguments: object) -> Json:
        status, result = self.post(f"/v1/tools/{tool}", json.dumps(arguments), {"Authorization": f"Bearer {self.key}"})
        self.assertEqual(status, 200, result)
        return result

    def send(self, sent: Json, secret: str = SECRET, age: int = 0) -> int:
        body = json.dumps(sent, indent=2)
        sign: Callable[..., str] = WebhookSignature.generate_signature_header
        return self.post(self.hook, body, {"Stripe-Signature": sign(body, secret, int(time.time()) - age)})[0]

    def test_every_order_gives_the_same_sums(self) -> None:
        expected: dict[str, tuple[int, float]] = {}
        for name, (sale, payments, unit, value) in SALES.items():
            for order in permutations(range(len(sale("", "")))):
                run = f"r{next(IDS)}"
                lead = self.call("track", type="opportunity", contact=run)["opportunity"]["id"]
                link = self.call("track", type="link", url="https://acme.example.com/", opportunity_id=lead)["link"]
                events = sale(run, link["code"])
                self.assertEqual({self.send(events[index]) for index in order * 2}, {200})
                found = self.call("get_opportunity", opportunity_id=lead)["opportunity"]
                self.assertEqual(found["revenue"], [{"unit": unit, "value": value}], (name, order))
                self.assertEqual(found["stage"], "discovered")
                counted, total = expected.get(unit, (0, 0))
                expected[unit] = (counted + payments, total + value)
        outcomes = self.call("get_report")["totals"]["outcomes"]
        self.assertEqual({row["unit"]: (row["count"], row["value"]) for row in outcomes}, expected)
        self.assertEqual({row["attribution"] for row in self.call("get_briefing")["outcomes"]}, {"direct"})

        self.command("check")
        shown = self.connected + self.command("stripe", "connect") + self.command("export") + self.log.read_text()
        self.assertIn("cus_r", shown)
        for private in [SECRET, "Jenny", "jenny@", "Fredrick"]:
            self.assertNotIn(private, shown)

    def test_what_records_nothing(self) -> None:
        paid = checkout("a", None)
        self.assertEqual([self.send(paid, secret="whsec_another"), self.send(paid, age=400)], [400, 400])
        in_test_mode = paid | {"livemode": False}
        for ignored in [
            in_test_mode,
            paid | {"type": "checkout.session.expired"},
            checkout("b", None, payment_status="unpaid"),
            refund("c", 4900, captured=False),
        ]:
            self.assertEqual(self.send(ignored), 200)
        self.assertEqual(self.call("list_actions")["actions"], [])

        self.command("stripe", "connect", "--test-mode")
        self.assertEqual(self.send(in_test_mode), 200)
        self.command("stripe", "disconnect")
        self.assertEqual(self.send(checkout("d", None)), 400)
        self.assertEqual([action["outcome"]["value"] for action in self.call("list_actions")["actions"]], [49])
