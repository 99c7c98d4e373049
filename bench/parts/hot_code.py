"""Writes `hot-code.ld`, which has the linker put the code that a `log_action` runs on as few pages as it can."""

import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

from parts.contenders import GROWTHLOG, line_up
from rig import kit
from rig.bench import Bench, finish
from rig.dynamo import Dynamo
from rig.function import Function
from rig.inputs import typical_call
from rig.product import Api
from rig.report import check

SCRIPT = kit.PROJECT / "hot-code.ld"
OPENING = """\
/* Written by `bench/run hot-code`, and given to the linker by build.rs.
   A name that no longer matches does no harm, and a function that is missing only costs a page fault. */
SECTIONS { .text.hot : {
/* Assembly, the standard library and ring. */
*(.text .text._R* .text.ring_core_*)
"""
CLOSING = "} } INSERT BEFORE .text;\n"
TRACED_SYMBOL = re.compile(r"^c?fn=([^\s']+)", re.MULTILINE)
# A Rust function's name up to its hash, which changes with every dependency.
FUNCTION = re.compile(r"(_ZN\S+17h)[0-9a-f]{16}E")
# Some code runs only once in many calls, such as that which reseeds the random numbers.
WARM_CALLS = 300


async def run(bench: Bench) -> None:
    check(shutil.which("valgrind") and shutil.which("nm"), "this needs valgrind and nm")
    contender = (await line_up(bench, await Dynamo.start(bench), tls=True))[GROWTHLOG]
    trace = bench.scratch / "callgrind.out"
    tracer = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={trace}"]
    function = await Function.start(bench, [*tracer, *contender.argv], contender.env)
    api = Api(function.send, contender.key)
    # The first call finds a new URL, and the others a known one.
    for number, call in enumerate([api.rest, api.mcp, *[api.rest] * WARM_CALLS]):
        await call("log_action", typical_call(number, thread=1))
    function.process.terminate()
    await finish(function.process, 60)

    symbols = with_aliases(set(TRACED_SYMBOL.findall(trace.read_text())), bench.binary("growthlog-lambda"))
    names = sorted({match[1] for symbol in symbols if (match := FUNCTION.match(symbol))})
    check(bool(names), "the function has no symbols: set CARGO_PROFILE_RELEASE_STRIP=false")
    lines = [f"*(.text.{name}*)\n" for name in names]
    SCRIPT.write_text("".join([OPENING, *lines, "/* What runs once. */\n*(.text.unlikely.*)\n", CLOSING]))
    print(f"\n{SCRIPT.name} lists {len(names):,} functions.")


def with_aliases(symbols: set[str], binary: Path) -> set[str]:
    """The compiler merges identical functions. The trace shows one of their names, and the linker may know another."""
    listing = subprocess.run(["nm", "--defined-only", binary], capture_output=True, text=True, check=True).stdout
    at_address: defaultdict[str, set[str]] = defaultdict(set)
    for line in listing.splitlines():
        address, _kind, symbol = line.split(maxsplit=2)
        at_address[address].add(symbol)
    return {symbol for aliases in at_address.values() if aliases & symbols for symbol in aliases}
