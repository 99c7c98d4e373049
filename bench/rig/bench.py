"""One part's surroundings: its size, its scratch folder, and the processes that end with it."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import IO

from rig import kit
from rig.report import check, proc_field

Argv = Sequence[str | Path]
Env = Mapping[str, str]
Process = subprocess.Popen[bytes]
Output = int | IO[bytes]

SOURCES = ("HACKERNEWS", "GITHUB", "STACKEXCHANGE", "BLUESKY", "BRAVE")
NOWHERE = "http://127.0.0.1:0"

# Children inherit nothing else, so that no run can reach the user's own store, AWS or a real source.
BASE_ENV = {
    "PATH": os.environ["PATH"],
    "AWS_REGION": "us-east-1",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ACCESS_KEY_ID": "local",
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": NOWHERE,
    "GROWTHLOG_READS_PER_MINUTE": "1000000",
    "GROWTHLOG_WRITES_PER_MINUTE": "1000000",
    "GROWTHLOG_RECALL_MB_PER_MINUTE": "1000000",
    "GROWTHLOG_SEARCHES_PER_MINUTE": "1000000",
    **{f"GROWTHLOG_SOURCE_{name}_URL": NOWHERE for name in SOURCES},
}


class Bench(AsyncExitStack[None]):
    def __init__(self, quick: bool, binaries: Path | None, older_binaries: Path | None) -> None:
        super().__init__()
        self.quick = quick
        self._binaries = binaries
        self.older_binaries = older_binaries
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="growthlog-bench-")))

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def binary(self, name: str, folder: Path | None = None) -> Path:
        """Of the release that is being measured, unless another's folder is given."""
        path = (folder or self._binaries or kit.release_binaries()).resolve() / name
        check(path.is_file(), f"there is no {path}")
        return path

    def spawn(
        self, argv: Argv, env: Env, stdout: Output = subprocess.DEVNULL, stderr: Output = subprocess.DEVNULL
    ) -> Process:
        env = {**BASE_ENV, "HOME": str(self.scratch), **env}
        child = subprocess.Popen(argv, env=env, cwd=self.scratch, stdout=stdout, stderr=stderr)
        self.callback(end, child)
        return child


def end(child: Process) -> None:
    child.kill()
    child.wait()


async def finish(child: Process, seconds: float) -> tuple[bytes, bytes]:
    """Waits in a thread, so that the mocks go on answering."""
    return await asyncio.wait_for(asyncio.to_thread(child.communicate), seconds)


def memory_mb(child: Process, field: str) -> float:
    """`VmRSS` is resident memory now, `VmHWM` its peak. 0 once the process has ended."""
    try:
        return int((proc_field(f"{child.pid}/status", field) or "0").split()[0]) / 1024
    except OSError:
        return 0.0


async def peak_until_exit(child: Process, seconds: float) -> float:
    """In MB. The peak that wait4 gives would include this process's own, from before the exec."""
    peak = 0.0
    async with asyncio.timeout(seconds):
        while child.poll() is None:
            peak = max(peak, memory_mb(child, "VmHWM"))
            await asyncio.sleep(0.005)
    return peak
