"""An invented sheet of leads, to fill a store with."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

from rig import inputs

HEADINGS = ("url", "title", "stage", "follow-up", "notes")


def rows(count: int, first_post: int = 0) -> Iterator[tuple[str, str, str, str, str]]:
    """The rows are about consecutive posts."""
    random, today = Random(count), date.today()
    for post in range(first_post, first_post + count):
        stage = random.choices(inputs.STAGES, weights=(30, 35, 15, 5, 5, 10))[0]
        is_due = stage not in ("converted", "dropped") and random.random() < 0.6
        followup = str(today + timedelta(random.randint(-30, 30))) if is_due else ""
        yield inputs.url(post), inputs.text(random, 10), stage, followup, inputs.text(random, 25)


def write(path: Path, count: int, first_post: int = 0) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADINGS)
        writer.writerows(rows(count, first_post))
