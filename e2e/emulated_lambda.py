"""The built function under AWS's Runtime Interface Emulator, on moto's DynamoDB. All of it listens on loopback."""

import base64
import json
import logging
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from importlib.metadata import distribution
from pathlib import Path
from platform import machine
from threading import Thread
from typing import Any

from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from built import BINARY, BUILT, ROOT

Json = dict[str, Any]

LOOPBACK = "127.0.0.1"


@dataclass
class Response:
    status: int
    headers: dict[str, str]
    text: str


@dataclass
class Function:
    """Takes requests as API Gateway would pass them on."""

    port: int
    key: str
    log: Path

    def request(self, method: str, path: str, headers: dict[str, str], body: str = "") -> Response:
        event = json.loads((ROOT / "events" / "call.json").read_text())
        event.update(rawPath=path, headers=headers, body=body, isBase64Encoded=False)
        event["requestContext"]["http"].update(method=method, path=path)
        connection = HTTPConnection(LOOPBACK, self.port, timeout=60)
        try:
            connection.request("POST", "/2015-03-31/functions/function/invocations", json.dumps(event))
            reply = json.load(connection.getresponse())
        finally:
            connection.close()
        if "statusCode" not in reply:
            raise RuntimeError(f"The function failed with {reply}, and logged:\n{self.log.read_text()}")
        text = reply.get("body") or ""
        if reply.get("isBase64Encoded"):
            text = base64.b64decode(text).decode()
        return Response(reply["statusCode"], reply["headers"], text)

    def post(self, path: str, body: Json) -> Response:
        headers = {"authorization": f"Bearer {self.key}", "content-type": "application/json"}
        return self.request("POST", path, headers, json.dumps(body))


@contextmanager
def dynamodb() -> Iterator[str]:
    """Gives moto's URL. It serves one request at a time, because its transactions take no locks."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(LOOPBACK, 0, DomainDispatcherApplication(create_backend_app), threaded=False)
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://{LOOPBACK}:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def environment(endpoint: str, table: str) -> dict[str, str]:
    """Nothing of this machine's own, so that no run can reach a real table or source."""
    sources = ["HACKERNEWS", "GITHUB", "STACKEXCHANGE", "BLUESKY", "BRAVE"]
    return {
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "local",
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ENDPOINT_URL_DYNAMODB": endpoint,
        "GROWTHLOG_TABLE": table,
        **{f"GROWTHLOG_SOURCE_{source}_URL": endpoint for source in sources},
    }


def growthlog(env: dict[str, str], *arguments: str) -> str:
    """What an operator's command prints."""
    return subprocess.check_output([BINARY, *arguments], env=env, text=True, timeout=120)


@contextmanager
def function(env: dict[str, str], key: str, log: Path) -> Iterator[Function]:
    """The emulator comes with the SAM CLI, as a program that needs no container."""
    architecture = "arm64" if machine() == "aarch64" else "x86_64"
    emulator = distribution("aws-sam-cli").locate_file(f"samcli/local/rapid/aws-lambda-rie-{architecture}")
    port, runtime_port = two_free_ports()
    command = [
        str(emulator),
        f"--runtime-interface-emulator-address={LOOPBACK}:{port}",
        f"--runtime-api-address={LOOPBACK}:{runtime_port}",
        os.environ.get("GROWTHLOG_TEST_FUNCTION", str(BUILT / "growthlog-lambda")),
    ]
    with log.open("w") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
    try:
        wait_for(port, process, log)
        yield Function(port, key, log)
    finally:
        # The emulator ends the function before it exits.
        process.send_signal(signal.SIGTERM)
        process.wait(timeout=30)


def two_free_ports() -> tuple[int, int]:
    with socket.create_server((LOOPBACK, 0)) as first, socket.create_server((LOOPBACK, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def wait_for(port: int, process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection((LOOPBACK, port)).close()
            return
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise RuntimeError(f"The emulator did not start:\n{log.read_text()}")
