"""Timing the same steps in the small project and the large one."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from random import Random
from statistics import median
from typing import TypeVar

from rig.report import progress, ratio, table

T = TypeVar("T")

# Prepares, does and checks one thing, and returns the milliseconds that doing it took.
Step = Callable[[T, Random], Awaitable[float]]

FEWEST_ROUNDS = 3
# A step that has taken this long in all gets no more rounds.
ENOUGH_MS = 3000


async def compare(what: str, steps: Mapping[str, Step[T]], by_size: Mapping[int, T], rounds: int) -> None:
    rows = {}
    for name, step in steps.items():
        progress(name)
        times = []
        for number in range(rounds):
            times.append([await step(subject, Random(f"{name} {number}")) for subject in by_size.values()])
            if len(times) >= FEWEST_ROUNDS and sum(map(sum, times)) > ENOUGH_MS:
                break
        rows[name] = [median(column) for column in zip(*times, strict=True)]
    show(f"{what}. Medians of {rounds} rounds, or of as few as {FEWEST_ROUNDS} if they take long", list(by_size), rows)


def show(caption: str, sizes: Sequence[int], rows: Mapping[str, Sequence[float | None]]) -> None:
    """`None` stands for a step that the project refuses."""
    table(
        f"{caption}. In ms, on the embedded store, by opportunities in the project.",
        ["", *(f"{size:,}" for size in sizes), "Large / small"],
        (
            [name, small, large or "Refused", ratio(large, small) if small and large else ""]
            for name, (small, large) in rows.items()
        ),
    )
