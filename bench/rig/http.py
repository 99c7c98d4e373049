"""Just enough HTTP/1.1, on loopback. A general library would cost more than the calls that it measures."""

import asyncio
import json
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

HOST = "127.0.0.1"
PATIENCE = 30.0

Json = dict[str, Any]


@dataclass(slots=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


@dataclass(slots=True)
class Response:
    status: int
    body: bytes
    headers: Mapping[str, str] = field(default_factory=lambda: {"content-type": "application/json"})


# Raises ConnectionError when there is no reply. In a handler, that hangs up on the caller.
Send = Callable[[Request], Awaitable[Response]]


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def write(writer: asyncio.StreamWriter, first: str, headers: Mapping[str, str], body: bytes) -> None:
    lines = "".join(f"{name}: {value}\r\n" for name, value in {**headers, "content-length": len(body)}.items())
    writer.write(f"{first}\r\n{lines}\r\n".encode() + body)


async def read(reader: asyncio.StreamReader) -> tuple[list[str], dict[str, str], bytes]:
    try:
        first, *lines = (await reader.readuntil(b"\r\n\r\n"))[:-4].decode().split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        if headers.pop("transfer-encoding", None) != "chunked":
            return first.split(), headers, await reader.readexactly(int(headers.get("content-length", 0)))
        chunks = []
        while size := int(await reader.readuntil(b"\r\n"), 16):
            chunks.append((await reader.readexactly(size + 2))[:-2])
        await reader.readuntil(b"\r\n")
        return first.split(), headers, b"".join(chunks)
    except asyncio.IncompleteReadError as error:
        raise ConnectionError("the peer hung up") from error


class Listener:
    def __init__(self, handler: Send) -> None:
        self._handler = handler
        self._connections: set[asyncio.Task[None]] = set()

    async def start(self, tls: ssl.SSLContext | None = None) -> str:
        """Returns its origin."""
        self._server = await asyncio.start_server(self._accept, HOST, 0, ssl=tls)
        return f"{'https' if tls else 'http'}://{HOST}:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._converse(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(ConnectionError, ssl.SSLError):
                while not reader.at_eof():
                    (method, path, _), headers, body = await read(reader)
                    response = await self._handler(Request(method, path, headers, body))
                    write(writer, f"HTTP/1.1 {response.status} ", response.headers, response.body)
        finally:
            writer.transport.abort()


class Client:
    """Keeps its connections alive, and opens one more whenever all are busy."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(self, request: Request) -> Response:
        # `growthlog serve` closes a connection that has been idle for a while.
        while self._idle and self._idle[-1][0].at_eof():
            self._idle.pop()[1].close()
        async with asyncio.timeout(PATIENCE):
            reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(HOST, self._port)
            try:
                headers = {**request.headers, "host": f"{HOST}:{self._port}"}
                write(writer, f"{request.method} {request.path} HTTP/1.1", headers, request.body)
                (_, status, *_), headers, body = await read(reader)
            except BaseException:
                writer.close()
                raise
        self._idle.append((reader, writer))
        return Response(int(status), body, headers)

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()
