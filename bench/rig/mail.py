"""A mail server on loopback, which takes every message."""

import asyncio
import email

from rig.bench import Bench, Env
from rig.http import HOST


class Mailbox:
    latest = ""
    """The text of the last message."""

    async def listen(self, bench: Bench) -> Env:
        """Returns the settings that lead a process here."""
        server = await asyncio.start_server(self._converse, HOST, 0)
        bench.callback(server.close)
        port = server.sockets[0].getsockname()[1]
        return {"GROWTHLOG_SMTP_URL": f"smtp://{HOST}:{port}", "GROWTHLOG_MAIL_FROM": "hello@acme.example"}

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"220 Ready\r\n")
        while (command := await reader.readline()) not in (b"", b"QUIT\r\n"):
            if command == b"DATA\r\n":
                writer.write(b"354 Go on\r\n")
                text = email.message_from_bytes(await reader.readuntil(b"\r\n.\r\n")).get_payload(decode=True)
                assert isinstance(text, bytes)
                self.latest = text.decode()
            writer.write(b"250 OK\r\n")
        writer.write(b"221 Bye\r\n")
        writer.close()
