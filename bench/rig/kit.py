"""Installs what the parts need into a cache folder, each thing when it is first needed."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rig.report import CheckError, check, progress

BENCH = Path(__file__).resolve().parents[1]
PROJECT = BENCH.parent
KIT = Path(os.environ["GROWTHLOG_KIT"]).resolve()
VENV = Path(sys.prefix)
OLDEST_NODE = 20


def tool(*argv: str | Path, cwd: Path = PROJECT, env: Mapping[str, str] | None = None) -> None:
    """Runs a build tool, in the user's own environment."""
    progress(command := " ".join(map(str, argv)))
    path = os.pathsep.join([str(KIT / "bin"), str(KIT / "node/bin"), os.environ["PATH"]])
    check(shutil.which(argv[0], path=path), f"{argv[0]} is not installed")
    environment = {**os.environ, "PATH": path, **(env or {})}
    done = subprocess.run(argv, cwd=cwd, env=environment, stdout=sys.stderr, timeout=2 * 3600)
    check(done.returncode == 0, f"`{command}` failed")


@cache
def release_binaries() -> Path:
    """The function is built as it is deployed, without the command's features."""
    build = ("cargo", "build", "--release", "--locked", "--target-dir", "target", "--bin")
    tool(*build, "growthlog")
    tool(*build, "growthlog-lambda", "--no-default-features")
    return PROJECT / "target/release"


def crate(binary: str, *source: str | Path) -> Path:
    """A binary that is there is kept, so delete it after changing its source or version."""
    if not (KIT / "bin" / binary).exists():
        tool("cargo", "install", "--root", KIT, *source, env={"AWS_LC_SYS_NO_JITTER_ENTROPY": "1"})
    return KIT / "bin" / binary


def dynoxide() -> Path:
    features = "native-sqlite,http-server,cli"
    return crate("dynoxide", "dynoxide-rs@3.2.0", "--no-default-features", "--features", features)


def floor() -> Path:
    return crate("floor", "--locked", "--path", BENCH / "peers/floor", "--target-dir", KIT / "floor/target")


@cache
def node() -> tuple[Path, str]:
    """Node.js and its version."""
    for path in filter(None, [shutil.which(KIT / "node/bin/node"), shutil.which("node")]):
        version = subprocess.check_output([path, "--version"], text=True, timeout=60).strip().removeprefix("v")
        if int(version.split(".")[0]) >= OLDEST_NODE:
            return Path(path), version
    raise CheckError(f"The Node peer needs Node.js {OLDEST_NODE} or later on PATH.")


@cache
def node_peer() -> Path:
    """The folder where the Node peer is installed and bundled."""
    node()
    source, folder = BENCH / "peers/node", KIT / "node-peer"
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
    lock, installed = (source / "package-lock.json").read_bytes(), folder / "installed.json"
    if not installed.exists() or installed.read_bytes() != lock:
        tool("npm", "ci", "--silent", cwd=folder)
        installed.write_bytes(lock)
    tool("npm", "run", "--silent", "build", cwd=folder)
    return folder
