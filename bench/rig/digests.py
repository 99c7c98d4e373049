"""Digests as growthlog makes them, for writing its files and stores from outside."""

import hashlib
import json
import string
from collections.abc import Iterable
from pathlib import Path

DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase


def base62(number: int, width: int) -> str:
    return "".join(DIGITS[number // 62**place % 62] for place in reversed(range(width)))


def digest(parts: list[str], width: int) -> str:
    data = b"".join(len(part.encode()).to_bytes(8) + part.encode() for part in parts)
    return base62(int.from_bytes(hashlib.sha256(data).digest()[:16]), width)


def write_export(path: Path, lines: Iterable[str]) -> None:
    """Adds the last line, which seals the others."""
    count, seal = 0, ""
    with path.open("w", encoding="utf-8") as file:
        for line in lines:
            count += 1
            seal = digest([seal, line], 21)
            print(line, file=file)
        print(json.dumps({"type": "end", "lines": count, "digest": seal}), file=file)
