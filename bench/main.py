"""Runs the parts that were asked for, and prints their tables as Markdown."""

import argparse
import asyncio
import resource
import selectors
import signal
import sys
import time
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from parts import contention, files, fuzz, hot_code, race, reading, scale, schema, soak, ticks, tools
from rig import report
from rig.bench import Bench

PARTS: dict[str, Callable[[Bench], Awaitable[None]]] = {
    "race": race.plain,
    "tls": race.over_tls,
    "tools": tools.run,
    "files": files.run,
    "reading": reading.run,
    "contention": contention.run,
    "scale": scale.run,
    "ticks": ticks.run,
    "soak": soak.on_functions,
    "soak-embedded": soak.on_embedded,
    "schema": schema.run,
    "fuzz": fuzz.run,
    "hot-code": hot_code.run,
}
# `hot-code` measures nothing, and rewrites a file of the project.
DEFAULT_PARTS = [name for name in PARTS if name != "hot-code"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all but the last")
    parser.add_argument("--quick", action="store_true", help="run small: enough to check, not to quote")
    parser.add_argument("--binaries", type=Path, metavar="FOLDER", help="use the binaries there, and build none")
    parser.add_argument(
        "--beside", type=Path, metavar="FOLDER", help="an older release's binaries, to run too in race, tls and files"
    )
    given = parser.parse_args()
    if unknown := [name for name in given.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; the parts are {', '.join(PARTS)}")
    return given


async def passes(name: str, given: argparse.Namespace) -> bool:
    print(f"\n## {name}", flush=True)
    started = time.monotonic()
    try:
        async with Bench(given.quick, given.binaries, given.beside) as bench:
            await PARTS[name](bench)
    except report.CheckError as error:
        print(f"\n**Failed:** {error}", flush=True)
        return False
    except (TimeoutError, ConnectionError):
        print("\n**Failed:** a process stopped answering.", flush=True)
        traceback.print_exc()
        return False
    finally:
        report.progress(f"{name} took {time.monotonic() - started:.0f} s")
    return True


def event_loop(part: str) -> asyncio.AbstractEventLoop:
    # The soak's store has no delay, and its functions can hold more connections than select takes.
    if part == "soak":
        return asyncio.new_event_loop()
    # epoll rounds a wait up to whole milliseconds, which would stretch the store's delay. select does not.
    return asyncio.SelectorEventLoop(selectors.SelectSelector())


def main() -> None:
    given = arguments()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    print(f"# growthlog benchmarks{' (quick run)' if given.quick else ''}\n\n{report.machine()}")
    failed = []
    for name in given.parts or DEFAULT_PARTS:
        with asyncio.Runner(loop_factory=partial(event_loop, name)) as runner:
            if not runner.run(passes(name, given)):
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
