"""The function as Lambda runs it, on a DynamoDB that shares no code with the embedded engine."""

import json
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from emulated_lambda import Json, dynamodb, environment, function, growthlog

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
THREAD = "https://www.reddit.com/r/SaaS/comments/1zq4k7m/simple_crm/"
STAGES = ["discovered", "contacted", "replied", "willing_to_talk", "converted", "dropped"]


class OnLambda(unittest.TestCase):
    """Each test has a table and a function of its own."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        self.endpoint = self.enterContext(dynamodb())
        self.table = self.id().rsplit(".", 1)[-1]
        self.env = environment(self.endpoint, self.table)
        key = json.loads(growthlog(self.env, "init", "--project", "acme", "--timezone", "UTC", "--json"))["key"]
        self.function = self.enterContext(function(self.env, key, self.folder / "log"))

    def call(self, tool: str, status: int = 200, /, **arguments: object) -> Json:
        response = self.function.post(f"/v1/tools/{tool}", arguments)
        self.assertEqual(response.status, status, f"{tool}: {response.text}\n{self.function.log.read_text()[-2000:]}")
        result: Json = json.loads(response.text)
        return result

    def log(self, summary: str, status: int = 200, /, **arguments: object) -> Json:
        return self.call("log_action", status, action={"summary": summary}, **arguments)

    def column(self, tool: str, field: str, **arguments: object) -> list[Any]:
        """One field of every row of a list, read in pages of two."""
        values: list[Any] = []
        cursor = None
        while True:
            page = self.call(tool, limit=2, cursor=cursor, **arguments)
            values += [row[field] for row in page[tool.removeprefix("list_")]]
            cursor = page["next_cursor"]
            if cursor is None:
                return values

    def funnel(self, **arguments: object) -> dict[str, int]:
        """The stages that hold any opportunity."""
        funnel = self.call("get_briefing", **arguments)["funnel"]
        return {stage: funnel[stage] for stage in STAGES if funnel[stage]}

    def whole_table(self) -> str:
        headers = {
            "x-amz-target": "DynamoDB_20120810.Scan",
            "content-type": "application/x-amz-json-1.0",
            "authorization": "AWS4-HMAC-SHA256 Credential=local/20270101/us-east-1/dynamodb/aws4_request",
        }
        request = Request(self.endpoint, json.dumps({"TableName": self.table}).encode(), headers)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return str(reply.read().decode())

    def test_a_retry_records_nothing_twice_and_undo_frees_its_key(self) -> None:
        first = self.log("Replied", url=THREAD, stage="contacted", idempotency_key="k1")
        again = self.log("Replied", url="redd.it/1zq4k7m", stage="contacted", idempotency_key="k1")
        self.assertEqual((again["duplicate"], again["action_id"]), (True, first["action_id"]))
        self.log("Replied", 400, contact="Mira", stage="contacted", idempotency_key="k1")

        slip = self.log("Not interested", url=THREAD, stage="dropped", idempotency_key="k2")
        self.assertEqual(self.funnel(), {"dropped": 1})
        undone = self.call("undo_action", action_id=slip["action_id"])["opportunity"]
        self.assertEqual((undone["stage"], undone["events"]), ("contacted", 1))
        self.assertEqual(undone["next_followup_at"], first["opportunity"]["next_followup_at"])
        self.assertEqual(
            self.log("They asked", url=THREAD, stage="replied", idempotency_key="k2").get("duplicate"), None
        )
        self.assertEqual(self.funnel(), {"replied": 1})
        self.assertEqual(self.call("get_usage")["calls"], 9)

    def test_clicks_and_money_are_credited_to_link_channel_and_experiment(self) -> None:
        experiment = self.call("track", type="experiment", name="Sales", metric="purchase", unit="usd", target=100)
        experiment_id = experiment["experiment"]["id"]
        link = self.call("track", type="link", url="https://acme.example.com/pricing")["link"]
        code = link["code"]
        self.log("Replied", url=THREAD, stage="contacted", link_code=code, experiment_id=experiment_id)
        for agent in [BROWSER, BROWSER, "Twitterbot/1.0"]:
            click = self.function.request("GET", f"/l/{code}", {"user-agent": agent})
            self.assertEqual((click.status, click.headers["location"]), (302, link["tagged_url"]))
        for value in [0.1, 0.2, 99.7]:
            self.log("Bought", link_code=code, outcome={"type": "purchase", "value": value, "unit": "usd"})

        [listed] = self.call("list_links")["links"]
        self.assertEqual((listed["clicks"], listed["bot_clicks"], listed["outcomes"]), (2, 1, 3))
        briefing = self.call("get_briefing")
        [channel], [outcome], [running] = briefing["channels"], briefing["outcomes"], briefing["experiments"]
        self.assertEqual((channel["channel"], channel["contacted"], channel["clicks"]), ("reddit", 1, 2))
        self.assertEqual((outcome["count"], outcome["value"], outcome["attribution"]), (3, 100, "direct"))
        self.assertEqual((running["current"], running["status"]), (100, "met"))
        self.assertEqual(self.column("list_experiments", "id"), [experiment_id])

        self.call("track", id=code, closed=True)
        self.assertEqual(self.function.request("GET", f"/l/{code}", {"user-agent": BROWSER}).status, 404)

    def test_a_merge_joins_two_histories_and_undo_parts_them(self) -> None:
        thread = self.log("Replied", url=THREAD, stage="contacted")["opportunity"]["id"]
        person = self.log("Booked a call", contact="Mira", stage="willing_to_talk")["opportunity"]["id"]
        merge = self.call("merge_opportunities", from_id=thread, into_id=person)
        found = self.call("get_opportunity", url=THREAD)
        self.assertEqual((found["opportunity"]["id"], found["opportunity"]["events"]), (person, 2))
        self.assertEqual(self.funnel(), {"willing_to_talk": 1})

        self.call("undo_action", action_id=merge["action_id"])
        self.assertEqual(self.call("get_opportunity", url=THREAD)["opportunity"]["id"], thread)
        self.assertEqual(self.funnel(), {"contacted": 1, "willing_to_talk": 1})

    def test_forget_leaves_no_text_in_the_table_or_the_log(self) -> None:
        self.log("Stays for good", url=THREAD, stage="contacted")
        slip = self.log("Her door code is Zugspitze", url=THREAD)
        person = self.log("Met Quellmann", contact="Quellmann", stage="replied", outcome={"type": "signup"})
        person_id = person["opportunity"]["id"]
        self.call("track", id=person_id, note="Quellmann likes imports")
        self.assertIn("Quellmann", self.whole_table())

        self.call("forget", action_id=slip["action_id"])
        self.call("forget", opportunity_id=person_id)
        left = self.whole_table() + self.function.log.read_text()
        self.assertEqual([word for word in ["zugspitze", "quellmann", "stays"] if word in left.lower()], ["stays"])
        self.assertEqual(self.column("list_actions", "summary"), ["Stays for good"])
        self.assertEqual((self.funnel(), self.call("get_briefing")["outcomes"]), ({"contacted": 1}, []))

    def test_the_briefing_and_the_lists_come_in_order(self) -> None:
        self.log("One", contact="Ada", stage="contacted", next_followup={"in_days": 0})
        self.log("Two", contact="Ben", stage="replied", next_followup={"in_days": 0})
        self.log("Three", contact="Cem", stage="contacted", next_followup={"in_days": 9})
        self.log("Four", contact="Dee", stage="contacted", next_followup={"in_days": 4})
        self.call("track", type="opportunity", contact="Eva", title="Asked about pricing")

        briefing = self.call("get_briefing")
        lists = [[row["contact"] for row in briefing[name]] for name in ["due", "upcoming", "waiting"]]
        self.assertEqual(lists, [["Ben", "Ada"], ["Dee", "Cem"], ["Eva"]])
        self.assertEqual(self.column("list_opportunities", "contact"), ["Eva", "Dee", "Cem", "Ben", "Ada"])
        self.assertEqual(self.column("list_opportunities", "contact", query="pricing"), ["Eva"])
        self.assertEqual(self.column("list_opportunities", "contact", stage="replied"), ["Ben"])
        self.assertEqual(self.column("list_actions", "summary"), ["Four", "Three", "Two", "One"])
        self.assertEqual(self.column("list_projects", "slug"), ["acme"])

        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_briefing"}}
        over_mcp = json.loads(self.function.post("/mcp", request).text)["result"]["structuredContent"]
        self.assertEqual(over_mcp["due"], briefing["due"])

    def test_an_export_imports_into_another_project(self) -> None:
        self.log("Replied", url=THREAD, stage="replied", idempotency_key="k1")
        self.log("Wrote", contact="Mira", stage="contacted")
        export = self.folder / "acme.jsonl"
        export.write_text(growthlog(self.env, "export"))
        growthlog(self.env, "project", "create", "copy")
        growthlog(self.env, "import", str(export), "--project", "copy")

        self.assertEqual(self.funnel(project="copy"), {"contacted": 1, "replied": 1})
        replay = self.log("Replied", project="copy", url=THREAD, stage="replied", idempotency_key="k1")
        self.assertTrue(replay["duplicate"])
