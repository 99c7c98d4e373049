"""growthlog's ways in: the command, the local server, and tools over REST and MCP."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import Self

from rig.bench import Bench, Env, Process, end, finish
from rig.http import Client, Json, Request, Send, encode
from rig.report import CheckError, check

LONGEST_COMMAND = 300.0
PROJECT = "acme-crm"

Way = Callable[[str, Json], Awaitable[Json]]


class RefusedError(CheckError):
    def __init__(self, tool: str, status: int, text: str) -> None:
        super().__init__(f"{tool} was refused, with status {status}: {text[:500]}")
        code = re.search(r'"code":\s*"(\w+)"', text)
        self.code = code[1] if code else None


@dataclass
class Api:
    """Each method returns the tool's result, or raises RefusedError."""

    send: Send
    key: str

    async def rest(self, tool: str, arguments: Json) -> Json:
        return await self._post(tool, f"/v1/tools/{tool}", arguments)

    async def mcp(self, tool: str, arguments: Json) -> Json:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        reply = await self._post(tool, "/mcp", call)
        check("result" in reply, f"{tool} over MCP answered {reply.get('error')}")
        if reply["result"].get("isError"):
            raise RefusedError(tool, 200, reply["result"]["content"][0]["text"])
        result: Json = reply["result"]["structuredContent"]
        return result

    async def tool_names(self) -> set[str]:
        reply = await self._post("tools/list", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
        return {tool["name"] for tool in reply["result"]["tools"]}

    async def _post(self, tool: str, path: str, body: Json) -> Json:
        headers = {"authorization": f"Bearer {self.key}", "content-type": "application/json"}
        response = await self.send(Request("POST", path, headers, encode(body)))
        if response.status != 200:
            raise RefusedError(tool, response.status, response.body.decode())
        result: Json = json.loads(response.body)
        return result


@dataclass
class Cli:
    bench: Bench
    env: Env
    binaries: Path | None = None
    """The folder of another release than the one that is being measured."""

    @classmethod
    def embedded(cls, bench: Bench, name: str, env: Env | None = None, binaries: Path | None = None) -> Self:
        return cls(bench, {**(env or {}), "GROWTHLOG_DATA": str(bench.scratch / name)}, binaries)

    @property
    def binary(self) -> Path:
        return self.bench.binary("growthlog", self.binaries)

    def start(self, *arguments: str) -> Process:
        return self.bench.spawn([self.binary, *arguments], self.env, PIPE, PIPE)

    async def run(self, *arguments: str) -> bytes:
        child = self.start(*arguments)
        output, errors = await finish(child, LONGEST_COMMAND)
        said = (output[-2000:] + errors[-2000:]).decode(errors="replace")
        check(child.returncode == 0, f"`growthlog {' '.join(arguments)}` failed: {said}")
        return output

    async def run_json(self, *arguments: str) -> Json:
        result: Json = json.loads(await self.run(*arguments, "--json"))
        return result

    async def init(self) -> str:
        """Makes a workspace, and returns its admin key."""
        return str((await self.run_json("init", "--project", PROJECT, "--timezone", "UTC"))["key"])

    async def enable_seo(self) -> None:
        await self.run("pack", "enable", "seo", "--monthly-cap", "10000")

    async def call(self, tool: str, arguments: Json) -> Json:
        result: Json = json.loads(await self.run("call", tool, json.dumps(arguments)))
        return result

    async def serve(self) -> "Server":
        child = self.bench.spawn([self.binary, "serve", "--listen", "127.0.0.1:0"], self.env, PIPE)
        assert child.stdout
        with child.stdout:
            try:
                greeting = await asyncio.wait_for(asyncio.to_thread(child.stdout.readline), LONGEST_COMMAND)
            except BaseException:
                # The pipe can't be closed while the thread still waits on it.
                end(child)
                raise
        if not (address := re.search(r"http://127\.0\.0\.1:(\d+)", greeting.decode())):
            raise CheckError("`growthlog serve` did not start")
        server = Server(child, address[0], Client(int(address[1])))
        self.bench.callback(server.client.close)
        return server


@dataclass
class Server:
    process: Process
    origin: str
    client: Client

    @property
    def send(self) -> Send:
        return self.client.send

    def kill(self) -> None:
        end(self.process)
        self.client.close()
