"""Read the labelled training files."""

from pathlib import Path

import orjson


def read_rows(data: Path, name: str) -> list[dict]:
    return [orjson.loads(line) for line in (data / "text" / f"{name}.train.jsonl").read_bytes().splitlines()]
