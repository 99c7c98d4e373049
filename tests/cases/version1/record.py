"""Has a growthlog binary write a store with every kind of record, and keeps it.

Usage: python3 record.py BINARY FOLDER
"""

import gzip
import http.client
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

Json = dict[str, Any]

PUBLIC_URL = "https://growthlog.example.com"
SITE = "https://acme.example.com"
CALLBACK = "https://agent.example.com/callback"
# The example in RFC 7636.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
BOT = "Slackbot-LinkExpanding 1.0"
SHEET = Path(__file__).resolve().with_name("sheet.csv")
STAGES = ["contacted", "replied", "willing_to_talk", "converted"]

# Version 1 holds each pair as two opportunities, though both URLs name one post.
PAIRS = [
    [
        "https://www.threads.com/@mira.zz/post/DZz02AbCdEf",
        "https://www.threads.net/@mira.zz/post/DZz02AbCdEf",
    ],
    [
        "https://www.tiktok.com/@mira.zz/video/7600000000000000001?is_from_webapp=1",
        "https://www.tiktok.com/@mira.zz/video/7600000000000000001?sender_device=pc",
    ],
]


class Growthlog:
    """One data folder, reached by the command and by a server on loopback."""

    def __init__(self, binary: Path, data: Path) -> None:
        self.binary = binary
        self.environment = {
            "GROWTHLOG_DATA": str(data),
            "GROWTHLOG_PUBLIC_URL": PUBLIC_URL,
            "GROWTHLOG_WRITES_PER_MINUTE": "100000",
            "AWS_EC2_METADATA_DISABLED": "true",
            "TZ": "Asia/Shanghai",
        }
        self.port = 0
        self.key = ""
        self.calls: list[Json] = []

    def output(self, *words: str) -> bytes:
        return subprocess.check_output([self.binary, *words], env=self.environment)

    def run(self, *words: str) -> Any:  # noqa: ANN401
        return json.loads(self.output(*words, "--json"))

    @contextmanager
    def serving(self) -> Iterator[None]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [str(self.binary), "serve", "--listen", f"127.0.0.1:{self.port}"]
        quiet = subprocess.DEVNULL
        server = subprocess.Popen(command, env=self.environment, stdout=quiet, stderr=quiet)
        try:
            self.wait_for_server()
            yield
        finally:
            server.terminate()
            server.wait()

    def wait_for_server(self) -> None:
        for _ in range(100):
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return
            except ConnectionRefusedError:
                time.sleep(0.1)
        raise TimeoutError("The server did not start.")

    def send(self, path: str, headers: Json, body: str | None = None) -> Json:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as link:
            method = "GET" if body is None else "POST"
            link.request(method, path, body, headers)
            reply = link.getresponse()
            text = reply.read().decode()
        if reply.status >= 400:
            raise RuntimeError(f"{path} {body} gave {reply.status}: {text}")
        return {"headers": reply.headers, "text": text}

    def form(self, path: str, fields: Json, cookie: str = "") -> Json:
        kind = "application/x-www-form-urlencoded"
        headers = {"Content-Type": kind, "Origin": PUBLIC_URL, "Cookie": cookie}
        return self.send(path, headers, urlencode(fields))

    def ask(self, tool: str, **arguments: object) -> Json:
        """Makes a call, and returns it with its result."""
        headers = {"Authorization": f"Bearer {self.key}"}
        reply = self.send(f"/v1/tools/{tool}", headers, json.dumps(arguments))
        result = json.loads(reply["text"])
        return {"tool": tool, "arguments": arguments, "result": result}

    def call(self, tool: str, **arguments: object) -> Json:
        self.calls.append(self.ask(tool, **arguments))
        return dict(self.calls[-1]["result"])

    def log(self, summary: str, action: Json | None = None, **arguments: object) -> Json:
        action = {"summary": summary, **(action or {})}
        return self.call("log_action", action=action, **arguments)

    def reach(self, stage: str, **subject: object) -> str:
        """Takes an opportunity through each stage up to this one."""
        for step in STAGES[: STAGES.index(stage) + 1]:
            result = self.log(f"Now {step}", None, stage=step, **subject)
        return str(result["opportunity"]["id"])

    def experiment(self, name: str, year: int, **arguments: object) -> str:
        arguments.update(type="experiment", name=name, deadline=f"{year}-06-30")
        return str(self.call("track", **arguments)["experiment"]["id"])

    def link(self, page: str, **arguments: object) -> str:
        result = self.call("track", type="link", url=f"{SITE}/{page}", **arguments)
        return str(result["link"]["code"])

    def click(self, code: str, people: int, bots: int = 0) -> None:
        for agent in [BROWSER] * people + [BOT] * bots:
            self.send(f"/l/{code}", {"User-Agent": agent})

    def merge(self, source: str, into: str) -> str:
        result = self.call("merge_opportunities", from_id=source, into_id=into)
        return str(result["action_id"])


def thread(name: str) -> str:
    return f"https://www.reddit.com/r/TinyCrmTalk/comments/1zq{name}/a_simple_crm/"


def make_keys(log: Growthlog) -> Json:
    keys = {"owner": log.run("init", "--project", "acme-crm")}
    log.run("project", "create", "side", "--timezone", "Europe/Berlin")
    log.run("pack", "enable", "seo", "--monthly-cap", "25")
    for name, flags in {
        "reader": ["--scope", "read"],
        "writer": ["--scope", "write"],
        "confined": ["--project", "side", "--only"],
        "revoked": [],
    }.items():
        keys[name] = log.run("key", "create", "--name", name, *flags)
    return keys


def connect_app(log: Growthlog) -> Json:
    """Signs in to the console, and lets an app in from there."""
    signed_in = log.form("/console/sign-in", {"key": log.key})
    cookie = signed_in["headers"]["Set-Cookie"].split(";")[0]
    metadata = json.dumps({"client_name": "Hosted agent", "redirect_uris": [CALLBACK]})
    client_id = json.loads(log.send("/register", {}, metadata)["text"])["client_id"]
    client = {"client_id": client_id, "redirect_uri": CALLBACK}
    proof = {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
    query = urlencode({"response_type": "code", **client, **proof})
    consent = {"decision": "allow", "project": "acme-crm", "scope": "write"}
    allowed = log.form(f"/authorize?{query}", consent, cookie)
    code = parse_qs(urlsplit(allowed["headers"]["Location"]).query)["code"][0]
    grant = {"grant_type": "authorization_code", "code_verifier": VERIFIER}
    tokens = log.form("/token", {"code": code, **grant, **client})
    return {"cookie": cookie, "client_id": client_id, **json.loads(tokens["text"])}


def write_stages(log: Growthlog) -> None:
    talks = log.experiment("Five replies", 2091, metric="replied", target=5)
    dropped = log.experiment("Cold e-mail", 2092, metric="contacted", target=9)
    for number, stage in enumerate(STAGES):
        log.reach(stage, url=thread(f"a{number}"), experiment_id=talks)
        log.reach(stage, contact=f"Person {number}")
    log.call("track", type="opportunity", url=thread("b0"), title="Any simple CRM?")
    log.call("track", type="opportunity", contact="Ada Park", note="Met at a fair")
    for subject in [{"url": thread("b1")}, {"contact": "Bo Chen"}]:
        gone = log.reach("contacted", experiment_id=dropped, **subject)
        log.log("Said no", opportunity_id=gone, stage="dropped")
    log.call("track", id=dropped, closed=True)
    log.call("track", id=talks, name="Six replies", target=6, idempotency_key="rename")
    log.log("Answered a comment", url=thread("a1") + "zk3v9qd/", stage="contacted")
    log.log(
        "私信介绍了产品 🙂",
        {"kind": "dm", "channel": "微信", "occurred_at": "2026-12-20T10:00:00"},
        contact="李雷",
        title="杭州的独立开发者",
        note="下周再聊，他关心价格",
        stage="contacted",
        idempotency_key="李雷-1",
    )
    later = log.log(
        "Sent the guide",
        url="https://news.ycombinator.com/item?id=49000001",
        stage="contacted",
        next_followup={"at": "2090-03-01T14:30:00"},
        idempotency_key="guide",
    )["opportunity"]["id"]
    log.call("track", id=later, title="Ask HN: CRMs", idempotency_key="title")
    log.call("track", id=later, note="Prefers e-mail", idempotency_key="note")
    log.call("track", id=later, next_followup={"in_days": 9}, idempotency_key="snooze")
    log.log("No need to chase", contact="Person 0", next_followup=None)


def write_links_and_outcomes(log: Growthlog) -> None:
    clicks = log.experiment("Fifty clicks", 2093, metric="clicks", target=50)
    signups = log.experiment("Two sign-ups", 2094, metric="signup", target=2)
    money = log.experiment("Income", 2095, metric="revenue", unit="usd", target=500)
    launch = log.link("launch", title="Launch", channel="x", experiment_id=clicks, idempotency_key="l")
    log.click(launch, people=3, bots=2)
    adopted = log.link("pricing?plan=team")
    log.click(adopted, people=2, bots=1)
    log.log("Shared prices", url=thread("c0"), stage="contacted", link_code=adopted)
    log.click(adopted, people=1)
    signup = {"type": "signup", "evidence": "The site's sign-up form"}
    log.log("Signed up", link_code=adopted, outcome=signup, idempotency_key="signup")
    invite = log.link("invite", channel="email", experiment_id=signups)
    for _ in range(2):
        log.log("Took the invitation", link_code=invite, outcome=signup)
    closed = log.link("old-offer", channel="email")
    log.click(closed, people=1)
    log.call("track", id=closed, closed=True)
    paid = {"type": "revenue", "value": 49.5, "unit": "usd"}
    log.log("Paid", contact="Person 3", outcome=paid, experiment_id=money)
    log.log("Signed up from nowhere", outcome=signup, idempotency_key="loose")
    log.log("有人付款", outcome={"type": "revenue", "value": 199, "unit": "cny"})
    log.log("Wrote the newsletter", {"kind": "post", "channel": "email"})


def write_mended(log: Growthlog) -> list[str]:
    """Returns an action and a merge that are still there to undo."""
    kept = log.reach("contacted", url=thread("d0"))
    middle = log.reach("replied", url="https://x.com/patzz")
    inner = log.reach("contacted", contact="Pat Lee")
    log.merge(inner, middle)
    log.merge(middle, kept)
    log.log("Wrote after the merge", contact="Pat Lee", idempotency_key="merged")
    first = log.reach("contacted", contact="Kim One")
    second = log.reach("replied", contact="Kim Two")
    log.call("undo_action", action_id=log.merge(second, first))
    first = log.reach("contacted", contact="Jo Home")
    second = log.reach("replied", contact="Jo Work")
    merge = log.merge(second, first)

    log.reach("contacted", url=thread("d1"))
    mistake = log.log("Wrong thread", url=thread("d1"), stage="replied")
    log.call("undo_action", action_id=mistake["action_id"])
    mistake = log.log("Counted twice", outcome={"type": "signup"})
    log.call("undo_action", action_id=mistake["action_id"])
    private = log.log("Something private", url=thread("d1"))
    log.call("forget", action_id=private["action_id"])
    person = log.reach("replied", contact="Forget Me")
    log.click(log.link("hello", title="For one person", opportunity_id=person), 1)
    log.call("forget", opportunity_id=person)

    log.reach("contacted", url=thread("d2"))
    demo = log.log("Booked", url=thread("d2"), stage="replied", outcome={"type": "demo"})
    return [demo["action_id"], merge]


def write_other_platforms(log: Growthlog) -> tuple[str, Json]:
    """URLs for which version 1 has no rules. Returns an action, and a spent key's call."""
    for number, (first, second) in enumerate(PAIRS):
        log.log("Asked", url=first, stage="contacted", idempotency_key=f"a{number}")
        log.reach("contacted", url=second)
        log.log("Heard", url=second, stage="replied", idempotency_key=f"b{number}")
    toot = "https://toot.example/users/mirazz/statuses/110000000000000001"
    log.click(log.link("toot", opportunity_id=log.reach("contacted", url=toot)), 2)
    answer = log.log("She answered", url=toot, stage="replied")
    log.reach("contacted", url="https://x.com/mirazz/status/1900000000000000007.")
    channel = "https://t.me/s/mirazz/41"
    log.call("track", type="opportunity", url=channel, idempotency_key="telegram")
    log.log(
        "Commented",
        {"url": "https://www.threads.net/@acme.zz/post/DZz07AbCdEf?xmt=AQGzZz07"},
        url="https://www.instagram.com/reel/DZz04AbCdEf/?igsi=Wnp6",
        stage="contacted",
        idempotency_key="action-url",
    )
    log.log("Wrote", {"channel": "Indie Hackers"}, contact="Ira", stage="contacted")
    post = "https://www.threads.net/@gone.zz/post/DZz08AbCdEf?xmt=AQGzZz08"
    gone = log.log("Asked", url=post, stage="contacted", idempotency_key="forgotten")
    spent = log.calls[-1]
    log.call("forget", opportunity_id=gone["opportunity"]["id"])
    return answer["action_id"], spent


def look(log: Growthlog) -> list[Json]:
    """All that the tools show of the first project."""
    lists = ["opportunities", "actions", "experiments", "links"]
    views = [log.ask(f"list_{name}", limit=100) for name in lists]
    if any(view["result"]["next_cursor"] for view in views):
        raise RuntimeError("A list does not fit on one page.")
    subjects: set[tuple[str, str]] = set()
    for row in views[0]["result"]["opportunities"]:
        subjects.add(("opportunity_id", row["id"]))
        subjects.update((name, row[name]) for name in ["url", "contact"] if row.get(name))
    forgotten = {call["arguments"].get("opportunity_id") for call in log.calls if call["tool"] == "forget"}
    for call in log.calls:
        arguments = call["arguments"]
        opportunity = call["result"].get("opportunity")
        if not opportunity or "project" in arguments:
            continue
        subjects.update((name, arguments[name]) for name in ["url", "contact"] if name in arguments)
        if opportunity["id"] not in forgotten:
            subjects.add(("opportunity_id", opportunity["id"]))
    for name, value in sorted(subjects):
        views.append(log.ask("get_opportunity", **{name: value}))
    for experiment in views[2]["result"]["experiments"]:
        for tool in ["list_opportunities", "list_actions"]:
            views.append(log.ask(tool, experiment_id=experiment["id"], limit=100))
    views.append(log.ask("get_briefing", limit=100))
    return views


def write_everything(log: Growthlog) -> tuple[Json, list[str]]:
    """Returns what was seen, and the actions to undo on a copy."""
    keys = make_keys(log)
    log.key = keys["owner"]["key"]
    with log.serving():
        app = connect_app(log)
        write_stages(log)
        write_links_and_outcomes(log)
        to_undo = write_mended(log)
        answer, spent = write_other_platforms(log)
        log.run("import", str(SHEET))
        log.log("Sent the video", contact="Lee Quinn", stage="contacted")
        for key in [keys["writer"]["key"], keys["revoked"]["key"], app["access_token"]]:
            log.key = key
            log.log("Looked in", contact="Person 1")
        log.run("key", "revoke", keys["revoked"]["key_id"])
        log.key = keys["confined"]["key"]
        log.log("Hallo", project="side", url=thread("a0"), stage="contacted")
        log.key = keys["owner"]["key"]
        seen = {
            "workspace": keys["owner"]["workspace"],
            "keys": {name: made["key"] for name, made in keys.items()},
            "app": app,
            "pairs": PAIRS,
            "calls": log.calls,
            "forgotten_call": spent,
            "views": look(log),
            "workspace_views": [
                log.ask("list_projects"),
                log.ask("get_opportunity", project="side", url=thread("a0")),
                log.ask("get_briefing", project="side"),
            ],
        }
    seen["get_usage"] = log.run("call", "get_usage")
    seen["usage"] = log.run("usage")
    seen["key_list"] = log.run("key", "list")
    seen["pack_list"] = log.run("pack", "list")
    return seen, [*to_undo, answer]


def go_on(log: Growthlog, seen: Json, to_undo: list[str]) -> None:
    """Notes how the same binary answers replays and undoing, on a copy of the store."""
    log.key = seen["keys"]["owner"]
    keyed = [call for call in seen["calls"] if "idempotency_key" in call["arguments"]]
    keyed.remove(seen["forgotten_call"])
    with log.serving():
        seen["replays"] = [log.ask(call["tool"], **call["arguments"]) for call in keyed]
        seen["undoing"] = [log.ask("undo_action", action_id=it) for it in to_undo]
        seen["undoing"].append(log.ask("list_opportunities", limit=100))
        seen["undoing"].append(log.ask("get_briefing", limit=100))


def keep_store(database: Path, folder: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        rows = connection.execute("SELECT item_json FROM growthlog ORDER BY pk, sk")
        items = "".join(f"{item}\n" for (item,) in rows)
    (folder / "items.jsonl").write_text(items, encoding="utf-8")
    packed = gzip.compress(database.read_bytes(), mtime=0)
    (folder / "growthlog.db.gz").write_bytes(packed)


def as_lines(seen: Json) -> str:
    """JSON with one call a line, so that it can be searched."""
    fields = []
    for name, value in seen.items():
        text = json.dumps(value, ensure_ascii=False)
        if isinstance(value, list):
            rows = ",\n".join(json.dumps(row, ensure_ascii=False) for row in value)
            text = f"[\n{rows}\n]"
        fields.append(f'"{name}": {text}')
    return "{\n" + ",\n".join(fields) + "\n}\n"


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary, folder = (Path(word).resolve() for word in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        data, copy = Path(scratch, "data"), Path(scratch, "copy")
        log = Growthlog(binary, data)
        seen, to_undo = write_everything(log)
        (folder / "export.jsonl").write_bytes(log.output("export"))
        keep_store(data / "growthlog.db", folder)
        shutil.copytree(data, copy)
        go_on(Growthlog(binary, copy), seen, to_undo)
    seen["recorded_at"] = datetime.now(UTC).isoformat()
    (folder / "seen.json").write_text(as_lines(seen), encoding="utf-8")


if __name__ == "__main__":
    main()
