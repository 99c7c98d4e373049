"""DynamoDB on loopback: a proxy before the engine that delays, meters, refuses overlapping writes and fails."""

import asyncio
import json
import ssl
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal, Self

from rig import engine
from rig.bench import Bench, Env
from rig.http import Client, Json, Listener, Request, Response, encode
from rig.meter import READS, WRITES, Meter
from rig.tokens import Tokens

Fault = Literal["throttle", "conflict", "error", "lost reply"]
ItemKey = tuple[str, str, str]

ENDPOINT = "AWS_ENDPOINT_URL_DYNAMODB"
TRANSACTION = "TransactWriteItems"
JSON = {"content-type": "application/x-amz-json-1.0"}
METERING_DELAY = 0.1


class Dynamo:
    """Every table must have the string keys `pk` and `sk`."""

    def __init__(self, bench: Bench, engine: Client) -> None:
        self.delay = 0.0
        self.fault: Callable[[str], Fault | None] = lambda operation: None
        self.on_commit: Callable[[], None] = lambda: None
        self.overlaps = 0
        self.failed_updates: Counter[str] = Counter()
        """Updates that were answered with an error, by their sort key's first letter."""
        self._bench, self._engine = bench, engine
        self._tokens = Tokens()
        self._held: set[ItemKey] = set()
        self._meter: Meter | None = None

    @classmethod
    async def start(cls, bench: Bench, database: Path | None = None) -> Self:
        return cls(bench, await engine.start(bench, database))

    async def listen(self, tls: ssl.SSLContext | None = None) -> Env:
        """Returns the settings that lead a process here."""
        listener = Listener(self.send)
        origin = await listener.start(tls)
        self._bench.callback(listener.close)
        return {ENDPOINT: origin, "GROWTHLOG_TABLE": "growthlog", "PEER_TABLE": "peer"}

    async def cost_of(self, call: Awaitable[object]) -> Meter:
        """The delay is long meanwhile, so that requests sent side by side are seen to overlap."""
        meter, delay = Meter(), self.delay
        self._meter, self.delay = meter, METERING_DELAY
        await call
        self._meter, self.delay = None, delay
        return meter

    async def send(self, request: Request) -> Response:
        due = time.monotonic() + self.delay
        operation, meter = request.headers["x-amz-target"].partition(".")[2], self._meter
        if meter:
            meter.asked()
        fault = self.fault(operation)
        response = await self._answer(operation, request, fault, due)
        await sleep_until(due)
        if meter:
            meter.answered(operation, json.loads(response.body))
        if fault == "lost reply":
            raise ConnectionError(fault)
        return response

    async def _answer(self, operation: str, request: Request, fault: Fault | None, due: float) -> Response:
        if fault == "throttle":
            return refusal("ThrottlingException")
        fields = json.loads(request.body)
        if fault == "error":
            if operation == "UpdateItem":
                self.failed_updates[fields["Key"]["sk"]["S"][0]] += 1
            return refusal("InternalServerError", status=500)
        token = fields.pop("ClientRequestToken", None)
        if token and (verdict := self._tokens.verdict(token, request.body)):
            return Response(200, b"{}", JSON) if verdict == "committed" else refusal(verdict)

        keys = written(operation, fields)
        busy = [key in self._held for key in keys]
        self.overlaps += any(busy)
        if fault == "conflict" and keys:
            busy[-1] = True
        if any(busy):
            return conflict(operation, busy)

        if self._meter and operation in READS | WRITES:
            fields["ReturnConsumedCapacity"] = "INDEXES"
        forward = Request("POST", "/", request.headers, encode(fields))
        if operation != TRANSACTION:
            return await self._engine.send(forward)

        # A transaction holds its items until it is answered.
        self._held.update(keys)
        if token:
            self._tokens.begin(token)
        response = await self._engine.send(forward)
        await sleep_until(due)
        self._held.difference_update(keys)
        if token:
            self._tokens.end(token, request.body, committed=response.status == 200)
        if response.status == 200:
            self.on_commit()
        return response


async def sleep_until(due: float) -> None:
    if (left := due - time.monotonic()) > 0:
        await asyncio.sleep(left)


def written(operation: str, fields: Json) -> list[ItemKey]:
    if operation == TRANSACTION:
        writes = [write for item in fields["TransactItems"] for write in item.values()]
    else:
        writes = [fields] if operation in ("PutItem", "UpdateItem", "DeleteItem") else []
    items = [(write["TableName"], write.get("Key") or write["Item"]) for write in writes]
    return [(table, item["pk"]["S"], item["sk"]["S"]) for table, item in items]


def conflict(operation: str, busy: list[bool]) -> Response:
    if operation != TRANSACTION:
        return refusal("TransactionConflictException")
    reasons = [{"Code": "TransactionConflict" if held else "None"} for held in busy]
    return refusal("TransactionCanceledException", CancellationReasons=reasons)


def refusal(kind: str, status: int = 400, **details: object) -> Response:
    body = {"__type": f"com.amazonaws.dynamodb.v20120810#{kind}", "message": kind, **details}
    return Response(status, encode(body), JSON)
