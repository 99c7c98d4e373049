"""Notifications and the calendar of the built binary, as other people's libraries read them. All is on loopback."""

import json
import os
import re
import socket
import subprocess
import unittest
from datetime import UTC, date, datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session
from icalendar import Calendar
from standardwebhooks import Webhook, WebhookVerificationError

from built import BINARY

Json = dict[str, Any]

THREAD = "https://news.ycombinator.com/item?id=1"
HOSTILE = "求推荐, CRM; <b>x</b>\r\nBcc: eve@example.com\r\n.\r\nEND:VEVENT\r\nBEGIN:VALARM"
ON_ONE_LINE = " ".join(HOSTILE.split())


class Target(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), TargetHandler)
        self.status = 200
        self.received: list[tuple[bytes, dict[str, str]]] = []


class TargetHandler(BaseHTTPRequestHandler):
    server: Target

    def do_POST(self) -> None:
        self.server.received.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Mailbox:
    def __init__(self) -> None:
        self.received: list[Envelope] = []

    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:
        self.received.append(envelope)
        return "250 OK"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Notifications(unittest.TestCase):
    def setUp(self) -> None:
        self.env = {
            "PATH": os.environ["PATH"],
            "AWS_EC2_METADATA_DISABLED": "true",
            "GROWTHLOG_DATA": self.enterContext(TemporaryDirectory()),
            "GROWTHLOG_ALLOW_LOCAL_TARGETS": "true",
        }
        self.command("init", "--project", "acme", "--timezone", "Asia/Shanghai")

    def command(self, *arguments: str) -> str:
        ran = subprocess.run([BINARY, *arguments], env=self.env, check=True, capture_output=True, text=True)
        return ran.stdout + ran.stderr

    def log(self, **arguments: object) -> None:
        self.command("call", "log_action", json.dumps({"url": THREAD, "title": HOSTILE, **arguments}))

    def test_webhooks_verify_and_a_retry_is_the_same_message(self) -> None:
        target = self.enterContext(Target())
        Thread(target=target.serve_forever).start()
        self.addCleanup(target.shutdown)
        url = f"http://127.0.0.1:{target.server_port}/T0pS3cretPath"
        added = json.loads(self.command("notify", "add", url, "--json"))
        self.command("notify", "test", added["id"])
        self.log(action={"direction": "in", "summary": "他们回复了"}, outcome={"type": "signup"})

        target.status = 500
        shown = self.command("tick", "--all") + self.command("notify", "list")
        self.assertIn("failing", shown)
        target.status = 200
        shown += self.command("tick", "--all") + self.command("notify", "list", "--json") + self.command("export")

        messages: list[Json] = [Webhook(added["secret"]).verify(*request) for request in target.received]
        self.assertEqual([message["type"] for message in messages], ["test", *["reply", "outcome", "digest"] * 2])
        self.assertEqual({tuple(message) for message in messages}, {("type", "timestamp", "data")})
        self.assertEqual(messages[1]["data"]["replies"][0]["summary"], "他们回复了")
        self.assertLess(datetime.now(UTC) - datetime.fromisoformat(messages[1]["timestamp"]), timedelta(hours=1))
        tries = [(headers["webhook-id"], body) for body, headers in target.received]
        self.assertEqual(tries[1:4], tries[4:])
        body, headers = target.received[0]
        with self.assertRaises(WebhookVerificationError):
            Webhook(added["secret"]).verify(body + b" ", headers)
        for secret in ["T0pS3cretPath", added["secret"]]:
            self.assertNotIn(secret, shown)

    def test_the_digest_arrives_by_mail_and_a_title_adds_no_header(self) -> None:
        mailbox = Mailbox()
        server = Controller(mailbox, hostname="127.0.0.1", port=free_port())
        server.start()
        self.addCleanup(server.stop)
        self.env["GROWTHLOG_SMTP_URL"] = f"smtp://127.0.0.1:{server.port}"
        self.command("notify", "add", "founder@example.com", "--on", "digest")
        self.log(action={"direction": "in", "summary": "Wants a demo"})

        self.command("tick", "--all")

        [envelope] = mailbox.received
        self.assertEqual(envelope.rcpt_tos, ["founder@example.com"])
        mail = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        self.assertEqual((mail["Subject"], mail["Bcc"]), ("growthlog, acme: 1 unanswered", None))
        self.assertEqual(mail.get_content_type(), "text/plain")
        row = [f"• {ON_ONE_LINE} \N{EN DASH} Wants a demo", f"  {THREAD}"]
        self.assertEqual(mail.get_content().splitlines()[:3], ["Waiting for your answer", *row])

    def test_the_calendar_parses_until_it_is_revoked(self) -> None:
        self.log(action={"summary": "Wrote"}, stage="contacted", next_followup={"at": "2100-01-01T23:00:00Z"})
        address = self.command("calendar", "--json")
        self.assertEqual(self.command("calendar", "--json"), address)
        serve = [str(BINARY), "serve", "--listen", "127.0.0.1:0"]
        server = subprocess.Popen(serve, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.enterContext(server)
        self.addCleanup(server.terminate)
        assert server.stdout
        origin = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        url = origin + urlsplit(json.loads(address)["url"]).path
        opener = build_opener(ProxyHandler({}))

        with opener.open(url) as response:
            text = response.read()

        calendar, event = Calendar.from_ical(text).walk()
        self.assertEqual((calendar.name, event.name, event.errors), ("VCALENDAR", "VEVENT", []))
        self.assertEqual(event["SUMMARY"], f"Follow up: {ON_ONE_LINE}")
        self.assertEqual(event.decoded("DTSTART"), date(2100, 1, 2))
        self.assertLessEqual(max(len(line) for line in text.split(b"\r\n")), 75)
        self.command("calendar", "--revoke")
        with self.assertRaisesRegex(HTTPError, "404") as refusal:
            opener.open(url)
        refusal.exception.close()
