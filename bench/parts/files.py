"""Import and export, against logging the same rows one call at a time."""

import csv
import time
from pathlib import Path

from rig import inputs, sheet
from rig.bench import Bench, memory_mb, peak_until_exit
from rig.product import Api, Cli
from rig.report import check, progress, ratio, table

LONGEST = 1800
CALLS = "`log_action` over REST"


async def run(bench: Bench) -> None:
    ours = Files(bench, "ours", None)
    older = [Files(bench, "older", bench.older_binaries)] if bench.older_binaries else []
    calls, most = bench.size(5000, 200), bench.size(100_000, 2000)
    for files in (ours, *older):
        await files.log_one_at_a_time(calls)
    # The smaller size shows how time and memory grow.
    for count in (most // 10, most):
        for files in (ours, *older):
            await files.import_and_export(count)

    base = calls / ours.runs[CALLS, calls][0]
    rows = []
    for name, count in sorted(ours.runs, key=lambda run: (run[0] != CALLS, run)):
        seconds, peak = ours.runs[name, count]
        gain = "" if name.startswith("`export`") else ratio(count / seconds, base)
        row = [name, count, seconds, round(count / seconds), gain, peak]
        for files in older:
            older_seconds, older_peak = files.runs[name, count]
            row += [older_seconds, older_peak, ratio(seconds, older_seconds)]
        rows.append(row)
    head = ["", "Rows", "Seconds", "Rows a second", "/ one call at a time", "Peak memory, MB"]
    older_head = ["Older, seconds", "Older, MB", "Seconds / older"] if older else []
    table("Files, on the embedded store.", head + older_head, rows)


class Files:
    """Measures one release."""

    def __init__(self, bench: Bench, release: str, binaries: Path | None) -> None:
        self._bench, self._release, self._binaries = bench, release, binaries
        self.runs: dict[tuple[str, int], tuple[float, float]] = {}
        """Seconds and peak memory, by name and number of rows."""

    async def import_and_export(self, count: int) -> None:
        cli, path = self._store(f"sheet-{count}"), self._bench.scratch / f"{count}.csv"
        await cli.init()
        sheet.write(path, count)
        await self._measure(cli, "`import` of a CSV sheet", count, "import", str(path))
        funnel = (await cli.call("get_briefing", {}))["funnel"]
        check(sum(funnel.values()) == count, f"after importing {count} rows, the funnel is {funnel}")

        rows = await self._measure(cli, "`export`, CSV", count, "export", "--format", "csv", "--of", "opportunities")
        with rows.open(encoding="utf-8", newline="") as file:
            check(sum(1 for _ in csv.reader(file)) == count + 1, f"the CSV export does not have {count} rows")
        backup = await self._measure(cli, "`export`, JSONL", count, "export")
        backup = backup.rename(backup.with_suffix(".jsonl"))
        copy = self._store(f"copy-{count}")
        await copy.init()
        await self._measure(copy, "`import` of that JSONL", count, "import", str(backup))
        ours, theirs = [await it.call("get_briefing", {}) for it in (cli, copy)]
        check(all(ours[it] == theirs[it] for it in ("funnel", "channels")), "the figures changed on the way")

    async def log_one_at_a_time(self, count: int) -> None:
        cli = self._store("one-at-a-time")
        key, server = await cli.init(), await cli.serve()
        started = time.perf_counter()
        for post, (_, title, stage, followup, note) in enumerate(sheet.rows(count)):
            call = {"url": inputs.url(post), "title": title, "stage": stage, "next_followup": followup}
            await Api(server.send, key).rest("log_action", {**call, "action": {"summary": note}})
        self.runs[CALLS, count] = time.perf_counter() - started, memory_mb(server.process, "VmHWM")
        server.kill()

    def _store(self, name: str) -> Cli:
        return Cli.embedded(self._bench, f"{self._release}-{name}", binaries=self._binaries)

    async def _measure(self, cli: Cli, name: str, count: int, *arguments: str) -> Path:
        """Returns the file that holds the command's output."""
        progress(f"{name}, {count:,} rows, {self._release}")
        output, errors = self._bench.scratch / "stdout", self._bench.scratch / "stderr"
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            started = time.perf_counter()
            child = self._bench.spawn([cli.binary, *arguments], cli.env, stdout, stderr)
        peak = await peak_until_exit(child, LONGEST)
        self.runs[name, count] = time.perf_counter() - started, peak
        check(child.returncode == 0, f"{name} failed: {errors.read_text()[-500:]}")
        return output
