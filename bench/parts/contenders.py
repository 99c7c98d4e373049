"""Who runs in the race, and what each needs."""

import platform
import ssl
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import trustme

from rig import kit
from rig.bench import Argv, Bench, Env
from rig.dynamo import ENDPOINT, JSON, Dynamo
from rig.function import Function
from rig.http import HOST, Json, Request, encode
from rig.product import Cli
from rig.report import CheckError, check

NODE, PYTHON, FLOOR, GROWTHLOG = "Powertools, Node", "Powertools, Python", "Floor", "growthlog"
OLDER = "Older growthlog"


@dataclass
class Contender:
    argv: Argv
    env: Env
    key: str = "none"

    async def start(self, bench: Bench) -> Function:
        return await Function.start(bench, self.argv, self.env)


def versions() -> str:
    return f"Node.js {kit.node()[1]}, Python {platform.python_version()}"


async def line_up(bench: Bench, dynamo: Dynamo, tls: bool) -> dict[str, Contender]:
    env = await dynamo.listen()
    key = await Cli(bench, env).init()
    await create_peer_table(dynamo)
    python = [sys.executable, "-m", "awslambdaric", "powertools_py.handler"]
    contenders = {
        NODE: Contender([kit.node()[0], kit.node_peer() / "powertools.cjs"], env),
        PYTHON: Contender(python, {**env, "PYTHONPATH": str(kit.BENCH / "peers")}),
        FLOOR: Contender([kit.floor()], env),
        GROWTHLOG: Contender([bench.binary("growthlog-lambda")], env, key),
    }
    if older := bench.older_binaries:
        # A table of its own, since its stored format may differ.
        older_env = {**env, "GROWTHLOG_TABLE": "older"}
        older_key = await Cli(bench, older_env, older).init()
        contenders[OLDER] = Contender([bench.binary("growthlog-lambda", older)], older_env, older_key)
    if tls:
        await put_behind_tls(bench, dynamo, contenders)
    return contenders


async def put_behind_tls(bench: Bench, dynamo: Dynamo, contenders: dict[str, Contender]) -> None:
    """Each keeps the roots that it would load on Lambda, and gains a throw-away CA."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(HOST, key_type=trustme.KeyType.RSA).configure_cert(context)
    endpoint = {ENDPOINT: (await dynamo.listen(context))[ENDPOINT]}

    def bundle(name: str, usual_roots: bytes = b"") -> str:
        path = bench.scratch / f"{name}.pem"
        path.write_bytes(usual_roots + b"\n" + authority.cert_pem.bytes())
        return str(path)

    # Node and growthlog add a file to their compiled-in roots. For the other two a file replaces the usual one.
    trust = {
        NODE: {"NODE_EXTRA_CA_CERTS": bundle("node")},
        PYTHON: {"AWS_CA_BUNDLE": bundle("python", (files("botocore") / "cacert.pem").read_bytes())},
        FLOOR: {"SSL_CERT_FILE": bundle("floor", system_roots())},
        GROWTHLOG: {"SSL_CERT_FILE": bundle("growthlog")},
        OLDER: {"SSL_CERT_FILE": bundle("older")},
    }
    for name, contender in contenders.items():
        contender.env = {**contender.env, **endpoint, **trust[name]}


def system_roots() -> bytes:
    if not (path := ssl.get_default_verify_paths().cafile):
        raise CheckError("The system's trust store was not found. Set SSL_CERT_FILE to it.")
    return Path(path).read_bytes()


async def create_peer_table(dynamo: Dynamo) -> None:
    def keys(prefix: str) -> list[Json]:
        return [
            {"AttributeName": f"{prefix}pk", "KeyType": "HASH"},
            {"AttributeName": f"{prefix}sk", "KeyType": "RANGE"},
        ]

    names = [prefix + name for prefix in ("", "g1", "g2") for name in ("pk", "sk")]
    table = {
        "TableName": "peer",
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": keys(""),
        "AttributeDefinitions": [{"AttributeName": name, "AttributeType": "S"} for name in names],
        "GlobalSecondaryIndexes": [
            {"IndexName": f"by-{prefix}", "KeySchema": keys(prefix), "Projection": {"ProjectionType": "KEYS_ONLY"}}
            for prefix in ("g1", "g2")
        ],
    }
    # The engine wants a signature's form, and does not check it.
    signature = "AWS4-HMAC-SHA256 Credential=local/0/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0"
    headers = {"x-amz-target": "DynamoDB_20120810.CreateTable", "x-amz-date": "20270102T000000Z"}
    response = await dynamo.send(Request("POST", "/", {**JSON, **headers, "authorization": signature}, encode(table)))
    check(response.status == 200, f"the peers' table was refused: {response.body.decode()}")
