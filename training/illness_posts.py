"""The real posts from which the classifier of illness reports learns. None is, or nearly is, a post of a test file."""

import gzip
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson
import xxhash
from mention_data import read_rows

LABELS = tomllib.loads(Path(__file__).with_name("illness_labels.toml").read_text("utf-8"))
RUN_WORDS = 4
COPIED_SHARE = 0.5
"""A post is a near-copy of another that has this share of its runs of `RUN_WORDS` words."""
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
IMPERSONAL_POSTS = 2500
PERSONAL = re.compile(r"(?i)\b(i|im|my|me|we|our|day|yo|mi|mis|tengo|estoy|soy|llevo|sick|isolat\w+|poisoning)\b")


class Example(NamedTuple):
    text: str
    report: bool
    source: str
    group: int
    """Examples made from the same text share this, so that cross-validation keeps them together."""
    lang: str = ""
    """Empty if it is to be identified."""


class Posts:
    def __init__(self, data: Path) -> None:
        self._data = data
        tests = (orjson.loads(line) for path in data.glob("text/*.test.jsonl") for line in path.open("rb"))
        self._tests_with: dict[tuple[str, ...], list[int]] = {}
        for number, row in enumerate(tests):
            for run in _runs(row.get("text", "")):
                self._tests_with.setdefault(run, []).append(number)
        with gzip.open(data / "streams/covid-posts-2021.jsonl.gz") as stream:
            self.pandemic = self._texts([orjson.loads(line) for line in stream])
        self.spanish = self._texts(read_rows(data, "mentions-es"))
        self.everyday = self._untested(read_rows(data, "language"))

    def examples(self) -> Iterator[Example]:
        for source, name in (("flu tweets", "illness-report"), ("bluesky", "reports-bluesky")):
            for group, row in enumerate(self._untested(read_rows(self._data, name))):
                yield Example(row["text"], row["illness_report"], source, group)
        labels = {name: label for label, names in LABELS.items() for name in names.split()}
        for group, row in enumerate(self._untested(read_rows(self._data, "reports-reddit"))):
            yield Example(row["text"], row["use"] == "health", f"reddit {row['use']}", group)
            for sentence in SENTENCE_END.split(row["text"]):
                if (label := labels.get(fingerprint(sentence))) in ("reports", "others"):
                    yield Example(sentence, label == "reports", "reddit sentences", group, "en")
        everyday = [row["text"] for row in self.everyday]
        for source, texts in (("pandemic", self.pandemic), ("spanish", self.spanish), ("everyday", everyday)):
            unlabelled = []
            for group, text in enumerate(dict.fromkeys(texts)):
                label = labels.get(fingerprint(text))
                if label in ("reports", "others"):
                    yield Example(text, label == "reports", source, group)
                elif label is None and source != "everyday" and not PERSONAL.search(text):
                    unlabelled.append(Example(text, False, "impersonal", group))
            yield from random.Random(0).sample(unlabelled, min(len(unlabelled), IMPERSONAL_POSTS))

    def _untested(self, rows: list[dict]) -> list[dict]:
        return [row for row in rows if not self._copies_test(_runs(row["text"]))]

    def _copies_test(self, runs: set[tuple[str, ...]]) -> bool:
        shared = Counter(number for run in runs for number in self._tests_with.get(run, ()))
        return max(shared.values(), default=0) >= COPIED_SHARE * len(runs)

    def _texts(self, rows: list[dict]) -> list[str]:
        return [row["text"] for row in self._untested(rows)]


def fingerprint(text: str) -> str:
    return xxhash.xxh64_hexdigest(text.encode())[:10]


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", re.sub(r"@\S+|https?://\S+", "", text.lower()))
    return {tuple(words[first : first + RUN_WORDS]) for first in range(max(1, len(words) - RUN_WORDS + 1))}
